"""Thompson sampling (Agrawal and Goyal 2012; not checked against the paper)."""

import numpy as np

from optimist_core.algorithms.bandits import Thompson
from optimist_reference.bandits import BanditLearner
from optimist_reference.learners import make_learner


@make_learner.register(Thompson)
class ThompsonLearner(BanditLearner[Thompson]):
    def choose(self, t: int) -> int:
        """The arm whose draw from Beta(1 + successes, 1 + failures) is largest."""
        successes, failures = self.totals, self.pulls - self.totals
        return int(np.argmax(self.rng.beta(1 + successes, 1 + failures)))

    def observe(self, arm: int, reward: float) -> None:
        """A reward r strictly between 0 and 1 counts as a success with probability r."""
        super().observe(arm, float(self.rng.random() < reward) if 0 < reward < 1 else reward)
