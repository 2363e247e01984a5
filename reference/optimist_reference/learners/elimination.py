"""Successive elimination, from Ortner's 2015 tutorial."""

from math import log, sqrt

import numpy as np

from optimist_core.algorithms.bandits import Elimination
from optimist_reference.bandits import BanditLearner
from optimist_reference.learners import make_learner


def radius(n: int, K: int, delta: float) -> float:
    """c_n. Departure: the tutorial has no radius that holds in all rounds at once.

    Over all K arms and all rounds n, this one fails with probability at most π²δ/12.
    """
    return sqrt(log(4 * K * n**2 / delta) / (2 * n))


@make_learner.register(Elimination)
class EliminationLearner(BanditLearner[Elimination]):
    def reset(self, state: int) -> None:
        """Start with every arm."""
        super().reset(state)
        self.survivors = np.arange(self.arms)

    def choose(self, t: int) -> int:
        """Round n pulls each surviving arm once."""
        return int(self.survivors[self.pulls[self.survivors].argmin()])

    def observe(self, arm: int, reward: float) -> None:
        """At the end of round n, drop each arm with mean + c_n < best mean − c_n."""
        super().observe(arm, reward)
        if arm == self.survivors[-1]:
            n = int(self.pulls[arm])
            means, c = self.totals[self.survivors] / n, radius(n, self.arms, self.task.delta)
            self.survivors = self.survivors[means + c >= means.max() - c]
