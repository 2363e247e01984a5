"""Follow the best mean, after one pull of each arm."""

from optimist_core.algorithms.bandits import Greedy
from optimist_reference.bandits import IndexLearner


class Learner(IndexLearner[Greedy]):
    def index(self, mean: float, n: int, t: int) -> float:
        return mean
