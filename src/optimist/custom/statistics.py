"""What a user's episodic learner is shown of the steps so far."""

from functools import cached_property

import numpy as np

from optimist_core.arrays import Flags, Floats, Integers
from optimist_core.mdp import MDP
from optimist_core.memory import require_memory

LARGE_TABLE = 10**7
"""Asking how much memory is free takes longer than making a smaller table."""


class Statistics:
    """The counts and estimates before step `time`. Rewards are scaled to [0, 1].

    Each table is worked out when it is first read, and is the reader's to keep or change. Both
    engines give the same bits, as these depend on the outcomes' counts and not on their order.
    """

    def __init__(self, mdp: MDP, outcome_counts: Integers) -> None:
        came = np.flatnonzero(outcome_counts)
        outcomes, (low, high) = mdp.outcomes, mdp.reward_range
        self._pair, self._next_state = outcomes.pair[came], outcomes.next_state[came]
        self._reward = (outcomes.reward[came] - low) / (high - low)
        self._times, self._shape = outcome_counts[came], mdp.available.shape
        self.time = int(self._times.sum()) + 1
        """The number of the next step, counted from 1."""
        self.available: Flags = mdp.available.copy()
        """The actions that may be played, [S, A]."""

    @cached_property
    def visits(self) -> Integers:
        """N(s, a), [S, A]."""
        return self._total(1).astype(np.int64)

    @cached_property
    def counts(self) -> Integers:
        """How often each pair led to each state, [S, A, S]."""
        return self._by_successor().astype(np.int64)

    @cached_property
    def transitions(self) -> Floats:
        """The empirical laws p̂, [S, A, S]. A pair with no visit has the uniform law."""
        laws = self._by_successor()
        laws[self._total(1) == 0] = 1
        laws /= laws.sum(axis=2, keepdims=True)
        return laws

    @cached_property
    def reward_mean(self) -> Floats:
        """[S, A], and 0 for a pair with no visit."""
        return self._mean_reward()

    @cached_property
    def reward_variance(self) -> Floats:
        """[S, A], with divisor N."""
        return self._mean((self._reward - self._mean_reward().ravel()[self._pair]) ** 2)

    def _mean_reward(self) -> Floats:
        """Taken from each pair's least reward, so that a fixed reward comes out exactly."""
        least = np.zeros(self._shape).ravel()
        least[self._pair] = 1
        np.minimum.at(least, self._pair, self._reward)
        return least.reshape(self._shape) + self._mean(self._reward - least[self._pair])

    def _mean(self, values: Floats) -> Floats:
        return self._total(values) / np.maximum(self._total(1), 1)

    def _total(self, values: Floats | int) -> Floats:
        totals = np.bincount(self._pair, self._times * values, self._shape[0] * self._shape[1])
        return totals.astype(float).reshape(self._shape)

    def _by_successor(self) -> Floats:
        states, actions = self._shape
        entries = states * actions * states
        if entries > LARGE_TABLE:
            require_memory("a table [S, A, S] of the statistics", 16 * entries)
        counts = np.bincount(self._pair * states + self._next_state, self._times, entries)
        return counts.astype(float, copy=False).reshape(states, actions, states)
