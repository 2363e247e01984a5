from optimist_core.algorithms.bandits import Greedy
from optimist_verification.learners.base import Evidence


class GreedyEvidence(Evidence[Greedy]):
    has_index = True
    sublinear = False
