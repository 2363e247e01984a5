from typing import Any

from optimist_core.algorithms.bandits import Thompson
from optimist_core.arrays import Floats
from optimist_verification.learners.base import Evidence


class ThompsonEvidence(Evidence[Thompson]):
    work_per_step = 8  # it draws for every arm

    def resume(self, rule: Any, totals: Floats) -> None:
        rule.successes[:] = totals
