"""Follow the best mean, after one pull of each arm."""

from optimist_core.algorithms.bandits import Greedy
from optimist_reference.bandits import IndexLearner
from optimist_reference.learners import make_learner


@make_learner.register(Greedy)
class GreedyLearner(IndexLearner[Greedy]):
    def index(self, mean: float, n: int, t: int) -> float:
        """The mean alone."""
        return mean
