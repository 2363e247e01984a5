"""Make interpreted kernels treat a domain error as compiled ones do: as a NaN or an infinity."""

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np


def _quiet(name: str) -> Callable[[float], Any]:
    strict, lenient = getattr(math, name), getattr(np, name)

    def call(x: float) -> Any:
        try:
            return strict(x)
        except (ValueError, OverflowError):
            return lenient(np.float64(x))

    return call


COMPILED_MATH = SimpleNamespace(
    **vars(math) | {name: _quiet(name) for name in ("exp", "expm1", "log", "log1p", "sqrt")}
)
