"""Posterior sampling."""

from typing import ClassVar

from optimist_core.algorithms.posterior import PSRL
from optimist_fast.learners.psrl import Posterior
from optimist_fast.statistics import Statistics
from optimist_reference.sets.point import Points
from optimist_verification.learners import describes
from optimist_verification.learners.base import Evidence
from optimist_verification.sets.protocol import dense


@describes(PSRL)
class PSRLEvidence(Evidence[PSRL]):
    precision_power = 1
    pinned: ClassVar = {
        "psrl": (
            "reward 43164.160, 34 episodes, steps 4699af125100",
            "reward 77733.000, 48 episodes, steps 73686e3d1340",
        ),
    }


@dense.register
def _drawn(posterior: Posterior, statistics: Statistics, states: int) -> Points:
    return Points(posterior.law.reshape(states, -1, states).copy())
