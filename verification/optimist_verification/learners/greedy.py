"""The greedy rule."""

from optimist_core.algorithms.bandits import Greedy
from optimist_verification.learners import describes
from optimist_verification.learners.base import Evidence


@describes(Greedy)
class GreedyEvidence(Evidence[Greedy]):
    has_index = True

    @property
    def sublinear(self) -> bool:
        return False
