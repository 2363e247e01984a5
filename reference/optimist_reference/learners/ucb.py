"""UCB with a confidence level, from Ortner's 2015 tutorial."""

from math import log, sqrt

from optimist_core.algorithms.bandits import UCB
from optimist_reference.bandits import IndexLearner
from optimist_reference.learners import make_learner


def radius(n: int, t: int, delta: float) -> float:
    """Over all K arms and all steps t > K, it fails with probability at most δ⁴/K."""
    return sqrt(2 * log(t / delta) / n)


@make_learner.register(UCB)
class UCBLearner(IndexLearner[UCB]):
    def index(self, mean: float, n: int, t: int) -> float:
        """The mean plus a Hoeffding radius."""
        return mean + radius(n, t, self.task.delta)
