"""What a pair has shown, counted afresh from the simulator's integers and without rounding."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from flint import fmpq

from optimist_core.arrays import Integers
from optimist_core.job import Job
from optimist_verification.certificates.numbers import rational

Pair = tuple[int, int]


class Sample(NamedTuple):
    counts: dict[int, int]
    """Of each next state seen."""
    mean: fmpq
    """Of the rewards, on the scale [0, 1]."""
    variance: fmpq

    @property
    def n(self) -> int:
        return sum(self.counts.values())

    @property
    def law(self) -> dict[int, fmpq]:
        n = self.n
        return {state: fmpq(count, n) for state, count in self.counts.items()}


NOTHING = Sample({}, fmpq(0), fmpq(0))


def unit_reward(reward: float, reward_range: tuple[float, float]) -> fmpq:
    low, high = map(rational, reward_range)
    return (rational(reward) - low) / (high - low)


class Tally:
    """The samples of one run. A pair has those of its whole colour, with next states translated."""

    def __init__(self, job: Job) -> None:
        self.mdp, self.colouring = job.mdp, job.task.colouring_or_trivial
        pairs: list[Pair] = [(s, a) for s, a in np.argwhere(self.mdp.available).tolist()]
        self.samples = dict.fromkeys(pairs, NOTHING)
        self.members: dict[int, list[Pair]] = defaultdict(list)
        for pair in pairs:
            self.members[self.colouring.colours[pair]].append(pair)
        outcomes = self.mdp.outcomes
        self.colour = self.colouring.colours.ravel()[outcomes.pair]
        self.coordinate = self.colouring.coordinates(outcomes.pair, outcomes.next_state).tolist()
        self.counted = np.zeros(len(outcomes.pair), np.int64)

    def update(self, counts: Integers) -> None:
        """`counts` says how often each row of `mdp.outcomes` has come."""
        for colour in np.unique(self.colour[counts != self.counted]).tolist():
            rows = np.flatnonzero((self.colour == colour) & (counts > 0)).tolist()
            pooled = self._pooled({row: int(counts[row]) for row in rows})
            for pair in self.members[colour]:
                state_at = self.colouring.bijection(*pair)
                translated = {state_at[place]: count for place, count in pooled.counts.items()}
                self.samples[pair] = pooled._replace(counts=translated)
        self.counted = counts.copy()

    def _pooled(self, counts: dict[int, int]) -> Sample:
        by_coordinate: Counter[int] = Counter()
        total = squares = fmpq(0)
        for row, count in counts.items():
            reward = unit_reward(self.mdp.outcomes.reward[row], self.mdp.reward_range)
            by_coordinate[self.coordinate[row]] += count
            total, squares = total + count * reward, squares + count * reward**2
        n = by_coordinate.total()
        return Sample(by_coordinate, total / n, squares / n - (total / n) ** 2)
