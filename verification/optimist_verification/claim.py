"""A claim is a sentence, a kind of evidence, and a check that can refute it."""

import contextlib
import threading
import unittest
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeVar

import hypothesis
import numpy as np
import platformdirs
from hypothesis import configuration
from hypothesis.strategies import SearchStrategy
from numpy.typing import ArrayLike

Evidence = Literal["proved", "certified", "computed", "tested", "sampled"]
Case = TypeVar("Case")

PHASES = [hypothesis.Phase.generate, hypothesis.Phase.shrink]


_HOME = "__hypothesis_home_directory"  # it has a public setter, but no getter
_lock = threading.Lock()
_homes_found: list[str | None] = []
"""One for each search in progress. The first is the host's."""


class Refuted(AssertionError):
    """A check found a counterexample."""


class NotChecked(unittest.SkipTest):
    """A check needs a program that this machine lacks. Test runners count it as a skip."""


@dataclass(frozen=True)
class Effort:
    full: bool = False
    seed: int = 0

    def size(self, quick: int, full: int) -> int:
        return full if self.full else quick


@dataclass(frozen=True)
class Claim:
    name: str
    evidence: Evidence
    check: Callable[[Effort], str]
    """Returns the scope that it covered, or raises."""
    full_only: bool = False


def claim(
    name: str, evidence: Evidence, full_only: bool = False
) -> Callable[[Callable[[Effort], str]], Claim]:
    return lambda check: Claim(name, evidence, check, full_only)


def require(holds: bool | np.bool_, otherwise: str) -> None:
    if not holds:
        raise Refuted(otherwise)


def require_close(
    what: str, fast: ArrayLike, reference: ArrayLike, absolute: float = 0, relative: float = 0
) -> None:
    """Shapes must be equal, and NaN equals nothing."""
    actual, expected = np.asarray(fast), np.asarray(reference)
    require(actual.shape == expected.shape, f"{what}: shapes {actual.shape} and {expected.shape}")
    for index in np.argwhere(~np.isclose(actual, expected, relative, absolute)):
        at = tuple(index.tolist())
        raise Refuted(f"{what} at {at}: got {actual[at]}, but the reference has {expected[at]}")


def for_all(
    cases: SearchStrategy[Case], check: Callable[[Case], object], examples: int, seed: int
) -> int:
    """Search for a case that `check` rejects, and shrink it. Returns how many cases passed."""
    passed = 0

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),  # not the profile that the host has loaded
        max_examples=examples,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=[hypothesis.HealthCheck.too_slow],
        phases=PHASES,
    )
    @hypothesis.given(cases)
    def search(case: Case) -> None:
        nonlocal passed
        check(case)
        passed += 1

    with _borrowed_home():
        search()
    return passed


@contextlib.contextmanager
def _borrowed_home() -> Iterator[None]:
    """Keep Hypothesis's cache of constants, which it writes even without a database, out of the
    working directory. It has one home for the whole process, so that is given back as it was."""
    with _lock:
        _homes_found.append(getattr(configuration, _HOME))
        configuration.set_hypothesis_home_dir(
            platformdirs.user_cache_path("optimist") / "hypothesis"
        )
    try:
        yield
    finally:
        with _lock:
            configuration.set_hypothesis_home_dir(_homes_found.pop())
