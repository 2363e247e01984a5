"""UCRLMix."""

import numpy as np
from numpy.typing import ArrayLike

from optimist_core.algorithms.ucrl_mix import UCRLMix
from optimist_core.arrays import Integers
from optimist_verification.learners import describes
from optimist_verification.learners.base import Evidence


@describes(UCRLMix)
class UCRLMixEvidence(Evidence[UCRLMix]):
    def budget(self, visits: ArrayLike) -> Integers:
        return np.maximum(1, np.asarray(visits, np.int64) // 2)
