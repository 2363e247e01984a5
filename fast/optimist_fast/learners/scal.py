"""SCAL and REGAL: boxes from an empirical Bernstein bound, planned by ScOpt."""

import math
from typing import NamedTuple

from optimist_core.algorithms.regal import REGAL
from optimist_core.algorithms.span_bounded import SCAL
from optimist_core.task import Task
from optimist_fast.compiling import implements
from optimist_fast.episodic import EpisodicLearner, assemble
from optimist_fast.learners import make_learner
from optimist_fast.planners.scopt import new_scopt
from optimist_fast.sets.box import Boxes, whole_boxes
from optimist_fast.sets.plausible import fit_pair
from optimist_fast.statistics import Layout, Statistics


class TimedBernstein(NamedTuple):
    """Its name must differ from UCRL2B's class: numba confuses equal names and fields."""

    depends_on_time: bool
    offset: float  # log(2SA/δ)
    scale: float = 1.0


@make_learner.register
def build(algorithm: SCAL | REGAL, task: Task, layout: Layout) -> EpisodicLearner:
    variant = TimedBernstein(True, math.log(2 * task.available.size) - math.log(task.delta))
    planner = new_scopt(algorithm, task)
    return assemble(algorithm, task, layout, variant, whole_boxes(layout), planner)


@implements(fit_pair, TimedBernstein)
def _fit_pair(
    variant: TimedBernstein, boxes: Boxes, statistics: Statistics, pair: int, time: int
) -> float:
    n, exponent = float(statistics.visits[pair]), 7 * (variant.offset + math.log(time))
    per_variance, floor = 2 * exponent / n, 7 / 3 * exponent / max(1.0, n - 1)
    for slot in range(statistics.first[pair], statistics.last_seen[pair]):
        entry = statistics.seen[slot]
        estimate = statistics.samples[entry] / n
        width = variant.scale * (floor + math.sqrt(per_variance * estimate * (1 - estimate)))
        boxes.low[entry], boxes.high[entry] = max(0.0, estimate - width), min(1.0, estimate + width)
    boxes.unseen_high[pair] = min(1.0, variant.scale * floor)
    return variant.scale * (floor + math.sqrt(per_variance * statistics.reward_variance[pair]))
