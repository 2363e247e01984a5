"""What a kernel needs to run on symbols: arrays that hold them, and casts that keep them."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np

from optimist_verification.proofs.reals import real


class Array:
    """Stricter than compiled code: an index must be in range, and an integer must fit its type."""

    def __init__(self, items: Iterable[Any], integers: range | None = None) -> None:
        self.items, self.integers = list(items), integers

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    def __getitem__(self, index: int) -> Any:
        return self.items[self._checked(index)]

    def __setitem__(self, index: int, item: Any) -> None:
        if self.integers is not None:
            item = int(item)
            if item not in self.integers:
                raise OverflowError(f"{item} does not fit the array's type")
        self.items[self._checked(index)] = item

    def _checked(self, index: int) -> int:
        if not 0 <= index < len(self.items):
            raise IndexError(f"index {index} is outside an array of {len(self.items)}")
        return index


def lifted(value: Any) -> Any:
    """A copy of an array, or of a NamedTuple of arrays, that can hold symbols."""
    if isinstance(value, tuple):
        return type(value)(*map(lifted, value))
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.kind not in "iu":
        return Array(map(exact, value.tolist()))
    limits = np.iinfo(value.dtype)
    return Array(value.tolist(), range(limits.min, limits.max + 1))


def exact(number: Any) -> Any:
    """Stands in for `float`."""
    return number if isinstance(number, float) and np.isinf(number) else real(number)


@contextmanager
def symbolic_casts() -> Iterator[None]:
    """While this lasts, `float(x)` in the fast twin's modules leaves a symbolic x as it is."""
    with ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            if name.startswith("optimist_fast."):
                stack.enter_context(patch.object(module, "float", exact, create=True))
        yield
