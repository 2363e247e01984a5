"""Successive elimination: in round n pull each surviving arm once, then drop the clear losers."""

from math import log, sqrt

import numpy as np

from optimist_core.algorithms.bandits import Elimination
from optimist_reference.bandits import BanditLearner
from optimist_reference.learners import make_learner


def radius(n: int, K: int, delta: float) -> float:
    """Over all K arms and all rounds n, it fails with probability at most π²δ/12."""
    return sqrt(log(4 * K * n**2 / delta) / (2 * n))


@make_learner.register(Elimination)
class EliminationLearner(BanditLearner[Elimination]):
    def reset(self, state: int) -> None:
        super().reset(state)
        self.survivors = np.arange(self.arms)

    def choose(self, t: int) -> int:
        return int(self.survivors[self.pulls[self.survivors].argmin()])

    def observe(self, arm: int, reward: float) -> None:
        super().observe(arm, reward)
        if arm == self.survivors[-1]:
            n = int(self.pulls[arm])
            means, c = self.totals[self.survivors] / n, radius(n, self.arms, self.task.delta)
            self.survivors = self.survivors[means + c >= means.max() - c]
