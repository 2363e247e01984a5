"""ε-greedy, with a constant ε or as ε_n-greedy (Auer, Cesa-Bianchi and Fischer 2002, theorem 3)."""

from optimist_core.algorithms.bandits import EpsilonGreedy
from optimist_reference.bandits import IndexLearner
from optimist_reference.learners import make_learner


@make_learner.register(EpsilonGreedy)
class EpsilonGreedyLearner(IndexLearner[EpsilonGreedy]):
    def epsilon(self, t: int) -> float:
        """ε_t = min(1, cK/(d²t)), unless it is constant."""
        if self.algorithm.schedule == "constant":
            return self.algorithm.epsilon
        return min(1, self.algorithm.c * self.arms / (self.algorithm.d**2 * t))

    def index(self, mean: float, n: int, t: int) -> float:
        """The mean alone."""
        return mean

    def choose(self, t: int) -> int:
        """Any arm with probability ε_t. Departure: first each arm is pulled once."""
        if t > self.arms and self.rng.random() < self.epsilon(t):
            return int(self.rng.random() * self.arms)
        return super().choose(t)
