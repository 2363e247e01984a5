"""Counts and empirical estimates. Rewards are on the scale [0, 1]."""

import numpy as np

from optimist_core.arrays import Floats, Integers


class Statistics:
    def __init__(self, states: int, actions: int) -> None:
        self.counts: Integers = np.zeros((states, actions, states), dtype=np.int64)
        self.reward_mean: Floats = np.zeros((states, actions))
        self.reward_variance: Floats = np.zeros((states, actions))  # with divisor N

    def add(self, state: int, action: int, reward: float, next_state: int) -> None:
        pair = (state, action)
        self.counts[state, action, next_state] += 1
        n = self.counts[pair].sum()
        # Welford's update, which keeps the variance of a fixed reward at exactly 0.
        surprise = reward - self.reward_mean[pair]
        self.reward_mean[pair] += surprise / n
        self.reward_variance[pair] = (n - 1) / n * (self.reward_variance[pair] + surprise**2 / n)

    @property
    def visits(self) -> Integers:
        """N(s, a)."""
        return np.asarray(self.counts.sum(axis=2))

    @property
    def transitions(self) -> Floats:
        """p̂(x|s, a), taken as uniform where N(s, a) = 0."""
        visits = self.visits[..., np.newaxis]
        return np.where(visits > 0, self.counts / np.maximum(visits, 1), 1 / len(self.counts))
