"""Follow the episodes that a user's learner plans, one step at a time."""

from collections.abc import Callable

import numpy as np

from optimist_core.episode import Episode
from optimist_core.rounding import WEIGHT_MARGIN, WHOLE_SUM


class Follower:
    def __init__(self, next_episode: Callable[[], Episode], rng: np.random.Generator) -> None:
        self.next_episode, self.rng = next_episode, rng

    def reset(self, state: int) -> None:
        self.episodes = 0

    def play(self, state: int) -> int:
        """An action that its budget forbids is not played: the next policy chooses afresh."""
        if self.episodes == 0 or self._is_over():
            self._start_episode()
        action = self._choose(state)
        if self.plays[state, action] == self.episode.budget[state, action]:
            self._start_episode()
            action = self._choose(state)
        return action

    def update(self, state: int, action: int, reward: float, next_state: int) -> None:
        self.plays[state, action] += 1

    def _is_over(self) -> bool:
        """Whether Σ ν has reached the longest length, or Σ w·ν has reached 1."""
        weights = 0 if self.episode.weights is None else self.episode.weights
        units = np.ceil(np.minimum(1, weights * WEIGHT_MARGIN) * WHOLE_SUM).astype(np.int64)
        length, weight = self.plays.sum(), np.sum(units * self.plays)
        return bool(length == self.episode.max_length or weight >= WHOLE_SUM)

    def _start_episode(self) -> None:
        self.episodes += 1
        self.episode: Episode = self.next_episode()
        self.plays: np.ndarray = np.zeros_like(self.episode.budget)

    def _choose(self, state: int) -> int:
        if self.episode.policy.ndim == 1:
            return int(self.episode.policy[state])
        cumulative = np.cumsum(self.episode.policy[state])
        return int(np.sum(cumulative / cumulative[-1] <= self.rng.random()))
