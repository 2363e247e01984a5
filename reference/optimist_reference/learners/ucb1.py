"""UCB1 (Auer, Cesa-Bianchi and Fischer 2002). The logarithm counts the pulls completed."""

from math import log, sqrt

from optimist_core.algorithms.bandits import UCB1
from optimist_reference.bandits import IndexLearner
from optimist_reference.learners import make_learner


@make_learner.register(UCB1)
class UCB1Learner(IndexLearner[UCB1]):
    def index(self, mean: float, n: int, t: int) -> float:
        return mean + sqrt(2 * log(t - 1) / n)
