"""Optimistic Q-learning (Wei, Jafarnia-Jahromi, Luo, Sharma and Jain 2020).

The update and the default constants were checked against the authors' code. The constants that
`span` selects were not checked against the paper. Rewards are scaled to [0, 1].
"""

from math import log, sqrt

import numpy as np

from optimist_core.algorithms.optimistic_q import OptimisticQ
from optimist_core.task import Task
from optimist_reference.learners import make_learner


@make_learner.register(OptimisticQ)
class OptimisticQLearner:
    def __init__(self, algorithm: OptimisticQ, task: Task, rng: np.random.Generator) -> None:
        self.task = task
        if algorithm.span is None:
            self.gamma, self.c = algorithm.discount, algorithm.bonus
            self.H = self.gamma / (1 - self.gamma)
            # The authors start at H with rewards in [−1, 0], whose values are 1/(1 − γ) lower.
            self.start = self.H + 1 / (1 - self.gamma)
        else:
            (low, high), T, delta = task.reward_range, task.horizon, task.delta
            span, SA = algorithm.span / (high - low), int(task.available.sum())
            H = min(sqrt(span * T / SA), (T / (SA * log(4 * T / delta))) ** (1 / 3))
            self.H = self.start = max(2, H)
            self.gamma, self.c = 1 - 1 / self.H, 4 * span * sqrt(log(2 * T / delta))

    def reset(self, state: int) -> None:
        """Every value starts high. That of an unavailable action is −∞."""
        self.visits = np.zeros(self.task.available.shape, np.int64)
        self.Q = np.where(self.task.available, self.start, -np.inf)
        self.Q_hat = self.Q.copy()

    def play(self, state: int) -> int:
        """The first action with the greatest Q̂."""
        return int(self.Q_hat[state].argmax())

    def update(self, state: int, action: int, reward: float, next_state: int) -> None:
        """Q moves towards an optimistic target, and Q̂ is the least value that Q has had."""
        (low, high), pair = self.task.reward_range, (state, action)
        self.visits[pair] += 1
        n, r = self.visits[pair], (reward - low) / (high - low)
        alpha, bonus = (self.H + 1) / (self.H + n), self.c * sqrt(self.H / n)
        V_hat = self.Q_hat[next_state].max()
        self.Q[pair] = (1 - alpha) * self.Q[pair] + alpha * (r + self.gamma * V_hat + bonus)
        self.Q_hat[pair] = min(self.Q_hat[pair], self.Q[pair])
