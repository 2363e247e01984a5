"""UCRL2B: boxes of radius 2√(variance·L/n) + 6L/n, L = log(6SAn/δ), planned by damped EVI."""

import math
from typing import NamedTuple

from optimist_core.algorithms.ucrl import UCRL2B
from optimist_core.task import Task
from optimist_fast.compiling import implements, inlined
from optimist_fast.episodic import EpisodicLearner, assemble
from optimist_fast.learners import make_learner
from optimist_fast.planners.evi import Evi
from optimist_fast.sets.box import Boxes, whole_boxes
from optimist_fast.sets.plausible import fit_pair
from optimist_fast.statistics import Layout, Statistics


class Bernstein(NamedTuple):
    depends_on_time: bool
    offset: float  # log(6SA/δ)
    scale: float = 1.0


@make_learner.register
def build(algorithm: UCRL2B, task: Task, layout: Layout) -> EpisodicLearner:
    variant = Bernstein(False, math.log(6 * task.available.size) - math.log(task.delta))
    return assemble(algorithm, task, layout, variant, whole_boxes(layout), Evi(), precision_power=1)


@implements(fit_pair, Bernstein)
def _fit_pair(
    variant: Bernstein, boxes: Boxes, statistics: Statistics, pair: int, time: int
) -> float:
    n = float(statistics.visits[pair])
    rate = (variant.offset + math.log(n)) / n
    for slot in range(statistics.first[pair], statistics.last_seen[pair]):
        entry = statistics.seen[slot]
        estimate = statistics.samples[entry] / n
        radius = variant.scale * _radius(estimate * (1 - estimate), rate)
        boxes.low[entry] = max(0.0, estimate - radius)
        boxes.high[entry] = min(1.0, estimate + radius)
    boxes.unseen_high[pair] = min(1.0, variant.scale * _radius(0.0, rate))
    return variant.scale * _radius(statistics.reward_variance[pair], rate)


@inlined
def _radius(variance: float, rate: float) -> float:
    return math.sqrt(4 * variance * rate) + 6 * rate
