"""The table of named environments."""

from collections.abc import Callable
from typing import Any

from optimist_core.options import Built, Parameters, checked

ENVIRONMENTS: dict[str, Callable[..., Any]] = {}


def environment(constructor: Callable[Parameters, Built]) -> Callable[Parameters, Built]:
    """Check a constructor's options, and register its name, with hyphens for underscores."""
    with_checks = checked(constructor)
    vars(with_checks).setdefault("sources", ())
    ENVIRONMENTS[constructor.__name__.replace("_", "-")] = with_checks
    return with_checks


def sources(*keys: str) -> Callable[[Built], Built]:
    """The works to cite for an environment, as keys in optimist/citing/references.bib."""

    def cited(constructor: Built) -> Built:
        vars(constructor)["sources"] = keys
        return constructor

    return cited
