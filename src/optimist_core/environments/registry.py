"""The table of named environments."""

from collections.abc import Callable
from typing import Any

from optimist_core.options import Built, Parameters, checked

ENVIRONMENTS: dict[str, Callable[..., Any]] = {}


def environment(constructor: Callable[Parameters, Built]) -> Callable[Parameters, Built]:
    """Check a constructor's options, and register its name, with hyphens for underscores."""
    with_checks = checked(constructor)
    ENVIRONMENTS[constructor.__name__.replace("_", "-")] = with_checks
    return with_checks
