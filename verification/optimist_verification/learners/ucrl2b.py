"""UCRL2B."""

from optimist_core.algorithms.ucrl2b import UCRL2B
from optimist_verification.learners import describes
from optimist_verification.learners.base import Evidence


@describes(UCRL2B)
class UCRL2BEvidence(Evidence[UCRL2B]):
    precision_power = 1
