"""An index rule's pulls of one arm, many at a time, with the law that single steps would give.

The arm *clearly leads* while its index exceeds every other by more than a tie. The first step at
which it does not is a stopping time. So we may draw a block of pulls, play it up to that step and
forget the rest. We must not draw the block again instead, which would favour good rewards.
"""

from typing import Any

import numpy as np

from optimist_core.arrays import Floats, Integers
from optimist_reference.bandits import IndexLearner


class Leap:
    """Pulls of one arm, which pays `rewards` on the scale [0, 1]. Every arm was pulled before."""

    def __init__(
        self, learner: IndexLearner[Any], arm: int, rewards: Floats, rng: np.random.Generator
    ) -> None:
        self.learner, self.arm, self.rewards, self.rng = learner, arm, rewards, rng

    def play(self, chances: Floats, limit: int) -> None:
        """Pull while the arm clearly leads, at most `limit` times. numpy splits fewer than 1e9."""
        self.play_block(self.rng.multinomial(limit, chances))

    def play_block(self, counts: Integers) -> bool:
        """Play rewards with these counts, in random order. Say whether all were played."""
        pulls = int(counts.sum())
        if self.leads_throughout(counts):
            self.learner.pulls[self.arm] += pulls
            self.learner.totals[self.arm] += counts @ self.rewards
            return True
        if pulls == 1:
            return False
        first_half = self.rng.multivariate_hypergeometric(counts, pulls // 2)
        return self.play_block(first_half) and self.play_block(counts - first_half)

    def leads_throughout(self, counts: Integers) -> bool:
        """Whether the arm clearly leads before each of these pulls, whatever their order.

        An index grows with the mean and with time, and at a given mean it falls with the pulls.
        """
        learner, pulls = self.learner, int(counts.sum())
        now = int(learner.pulls.sum()) + 1
        most_pulls = int(learner.pulls[self.arm]) + pulls - 1
        own = learner.index(self.least_mean(counts), most_pulls, now)
        rivals = [
            learner.index(total / n, int(n), now + pulls - 1)
            for arm, (total, n) in enumerate(zip(learner.totals, learner.pulls, strict=True))
            if arm != self.arm
        ]
        return all(own - rival >= 2 * learner.algorithm.tie_tolerance for rival in rivals)

    def least_mean(self, counts: Integers) -> float:
        """The least mean before any of the pulls, which comes with the poorest rewards first."""
        total, n = self.learner.totals[self.arm], self.learner.pulls[self.arm]
        poorest_first = self.rewards.argsort()
        taken = np.minimum(counts[poorest_first].cumsum(), counts.sum() - 1)
        gained = (np.diff(taken, prepend=0) * self.rewards[poorest_first]).cumsum()
        return float(min(total / n, ((total + gained) / (n + taken)).min()))
