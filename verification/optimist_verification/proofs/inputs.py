"""A kernel's symbolic inputs: the statistics of one pair, and a value for each state."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, pairwise, permutations
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from optimist_fast.sets.ranking import new_ranking, rank_states
from optimist_verification.proofs.executor import Truth, all_of, assume, new_name, prefer
from optimist_verification.proofs.memory import Array, lifted
from optimist_verification.proofs.reals import Real, coefficients, real, symbol, symbols

PAIR = 1
"""The pair under study. Another pair comes first, so that no offset is 0."""


class Case(NamedTuple):
    order: tuple[int, ...]  # the states, by decreasing value
    seen: tuple[int, ...]  # the successors seen, in the order in which they were first seen


class Inputs:
    """The arrays after a sweep that left the case's order, and after seeing its successors."""

    def __init__(self, case: Case, ranked: bool = True) -> None:
        self.order, self.seen, self.states = case.order, case.seen, len(case.order)
        unseen = [0] * (self.states - len(self.seen))
        self.statistics: Any = SimpleNamespace(
            first=Array([0, 1, 1 + self.states]),
            last_seen=Array([1, 1 + len(self.seen)]),
            successor=Array([0, *range(self.states)]),
            seen=Array([0, *(1 + state for state in self.seen), *unseen]),
            visits=Array([1, len(self.seen)]),
        )
        self.ranking: Any = lifted(new_ranking(self.states, 1 + self.states))
        self.ranking.order.items[:] = self.order
        self.values = symbols("value", self.states)
        if ranked:
            self._rank()

    def _rank(self) -> None:
        """Admit all values that are in the case's order, ties included, and rank them."""
        assume(*(self.values[x] >= self.values[y] for x, y in pairwise(self.order)))
        prefer(all_of(self.values[x] > self.values[y] for x, y in pairwise(self.order)))
        values: Any = Array(self.values)
        rank_states(self.ranking, self.statistics, values, True)

    def by_entry(self, by_state: Sequence[Real]) -> Any:
        """Entries that a kernel must not read hold an arbitrary number."""
        own = (by_state[x] if x in self.seen else _arbitrary() for x in range(self.states))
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
