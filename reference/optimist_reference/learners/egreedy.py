"""ε-greedy, with a constant ε or the schedule of Auer, Cesa-Bianchi and Fischer (2002).

Unlike their rule, it starts with one pull of each arm, so that every mean is defined.
"""

from optimist_core.algorithms.bandits import EpsilonGreedy
from optimist_reference.bandits import IndexLearner
from optimist_reference.learners import make_learner


@make_learner.register(EpsilonGreedy)
class EpsilonGreedyLearner(IndexLearner[EpsilonGreedy]):
    def epsilon(self, t: int) -> float:
        if self.algorithm.schedule == "constant":
            return self.algorithm.epsilon
        return min(1, self.algorithm.c * self.arms / (self.algorithm.d**2 * t))

    def index(self, mean: float, n: int, t: int) -> float:
        return mean

    def choose(self, t: int) -> int:
        if t > self.arms and self.rng.random() < self.epsilon(t):
            return int(self.rng.random() * self.arms)
        return super().choose(t)
