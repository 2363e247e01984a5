"""FOCUS."""

import math
from typing import ClassVar

from optimist_core.algorithms.focus import FOCUS
from optimist_core.task import Task
from optimist_fast.learners.focus import Clipped
from optimist_fast.statistics import Statistics
from optimist_reference.learners.focus import LawsWithBonus
from optimist_verification.learners.base import Evidence
from optimist_verification.sets import dense, spread


class FOCUSEvidence(Evidence[FOCUS]):
    precision_power = 1
    knows_rewards = True
    pinned: ClassVar = {"focus": ((10590.96, 67, "1927b03d6ecf"), (51931.0, 80, "ef9e4bd6d9c7"))}

    def span_at(self, task: Task, time: int) -> float:
        unaided = math.sqrt(task.horizon / task.states**3 / task.actions)
        return max(1, 2 * float(self.unit_span(task)) or unaided)


@dense.register
def _with_bonus(clipped: Clipped, statistics: Statistics, states: int) -> LawsWithBonus:
    law = spread(clipped.law, (statistics.visits == 0) / states, statistics, states)
    weight, floor = (part.reshape(states, -1).copy() for part in (clipped.weight, clipped.floor))
    return LawsWithBonus(law, weight, floor, clipped.discount)
