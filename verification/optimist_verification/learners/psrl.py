"""Posterior sampling."""

from typing import ClassVar

from optimist_core.algorithms.posterior import PSRL
from optimist_fast.learners.psrl import Posterior
from optimist_fast.statistics import Statistics
from optimist_reference.sets.point import Points
from optimist_verification.learners.base import Evidence
from optimist_verification.sets import dense


class PSRLEvidence(Evidence[PSRL]):
    precision_power = 1
    pinned: ClassVar = {"psrl": ((43164.16, 34, "4699af125100"), (77733.0, 48, "73686e3d1340"))}


@dense.register
def _drawn(posterior: Posterior, statistics: Statistics, states: int) -> Points:
    return Points(posterior.law.reshape(states, -1, states).copy())
