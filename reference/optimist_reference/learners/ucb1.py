"""UCB1 (Auer, Cesa-Bianchi and Fischer 2002, figure 1)."""

from math import log, sqrt

from optimist_core.algorithms.bandits import UCB1
from optimist_reference.bandits import IndexLearner
from optimist_reference.learners import make_learner


@make_learner.register(UCB1)
class UCB1Learner(IndexLearner[UCB1]):
    def index(self, mean: float, n: int, t: int) -> float:
        """mean + √(2·log(t − 1)/n). As in the figure, the logarithm counts the pulls completed."""
        return mean + sqrt(2 * log(t - 1) / n)
