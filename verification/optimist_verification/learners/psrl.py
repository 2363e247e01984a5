"""PSRL."""

from optimist_core.algorithms.posterior import PSRL
from optimist_verification.learners import describes
from optimist_verification.learners.base import Evidence


@describes(PSRL)
class PSRLEvidence(Evidence[PSRL]):
    precision_power = 1
