"""A kernel's symbolic inputs, with arrays that hold symbols and casts that keep them."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import accumulate, combinations, pairwise, permutations
from types import SimpleNamespace
from typing import Any, NamedTuple, cast
from unittest.mock import patch

import numpy as np

from optimist_fast.sets.ranking import new_ranking, rank_states
from optimist_verification.claim import require
from optimist_verification.proofs.executor import Truth, all_of, assume, explore, new_name, prefer
from optimist_verification.proofs.reals import Real, coefficients, real, symbol, symbols

PAIR = 1
"""The pair under study. Another pair comes first, so that no offset is 0."""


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


def proved(theorem: Callable[..., None], cases: Iterable[tuple[Any, ...]] = ((),)) -> int:
    """Prove the theorem in each case, and return the number of paths."""
    with symbolic_casts():
        paths = sum(explore(theorem, *case) for case in cases)
    require(paths > 0, f"{theorem.__name__} was given no case")
    return paths


class Case(NamedTuple):
    order: tuple[int, ...]  # the states, by decreasing value
    seen: tuple[int, ...]  # the successors seen, in the order in which they were first seen


class Inputs:
    """A value for each state, ranked in the case's order, and a pair that saw its successors."""

    def __init__(self, case: Case, ranked: bool = True) -> None:
        self.order, self.seen, self.states = case.order, case.seen, len(case.order)
        # The table is sparse and in no order: a state's entry cannot be guessed from its number.
        spare = [state for state in range(self.states) if state not in self.seen][1::2]
        self.listed = sorted([*self.seen, *spare], reverse=True)
        self.statistics: Any = SimpleNamespace(
            first=Array([0, 1, 1 + len(self.listed)]),
            last_seen=Array([1, 1 + len(self.seen)]),
            successor=Array([0, *self.listed]),
            seen=Array([0, *(1 + self.listed.index(x) for x in self.seen), *[0] * len(spare)]),
            visits=Array([1, len(self.seen)]),
        )
        self.ranking: Any = lifted(new_ranking(self.states, 1 + len(self.listed)))
        self.ranking.order.items[:] = self.order
        self.values = symbols("value", self.states)
        if ranked:  # admit all values that are in the case's order, ties included
            assume(*(self.values[x] >= self.values[y] for x, y in pairwise(self.order)))
            prefer(all_of(self.values[x] > self.values[y] for x, y in pairwise(self.order)))
            self.rank(self.values, afresh=True)

    def rank(self, values: list[Real], afresh: bool) -> None:
        rank_states(self.ranking, self.statistics, cast(Any, Array(values)), afresh)

    def by_entry(self, by_state: Sequence[Real]) -> Any:
        """Entries that a kernel must not read hold an arbitrary number."""
        own = (by_state[x] if x in self.seen else _arbitrary() for x in self.listed)
        return Array([_arbitrary(), *own])

    def by_pair(self, number: Real) -> Any:
        return Array([_arbitrary(), number])

    def weights(self, result: Any) -> list[Real]:
        """The q for which a kernel's result is q·values."""
        return coefficients(result, self.values)

    def dominates(self, q: Sequence[Real], rival: Sequence[Real]) -> Truth:
        """Whether q puts at least as much mass as the rival on the k best states, for every k.

        Then q·values ≥ rival·values, if the total masses are equal or no value is negative:
        the difference is Σ_k (lead on the k best)·(k-th value − next value), with 0 after the last.
        """
        return all_of(lead >= 0 for lead in accumulate(q[x] - rival[x] for x in self.order))


def total(numbers: Sequence[Real]) -> Real:
    return sum(numbers, start=real(0))


def _arbitrary() -> Real:
    return symbol(new_name("arbitrary"))


def every_case(up_to: int) -> Iterator[Case]:
    """Every order of the states with every set of successors, up to this many states."""
    for states in range(1, up_to + 1):
        for order in permutations(range(states)):
            for size in range(states + 1):
                yield from (Case(order, seen) for seen in combinations(range(states), size))


def random_case(states: int, successors: int, generator: np.random.Generator) -> Case:
    order, seen = generator.permutation(states), generator.permutation(states)[:successors]
    return Case(tuple(order.tolist()), tuple(seen.tolist()))
