"""UCRL3. The Bernstein ends have a closed form; Newton's method finds the sub-Gaussian ones."""

import math
from typing import NamedTuple

from optimist_core.algorithms.ucrl import UCRL3
from optimist_core.task import Task
from optimist_fast.compiling import implements, inlined, kernel
from optimist_fast.episodic import EpisodicLearner, assemble
from optimist_fast.learners import make_learner
from optimist_fast.planners.evi import Evi
from optimist_fast.planners.noss import new_noss
from optimist_fast.sets.box import Boxes, whole_boxes
from optimist_fast.sets.plausible import PADDING, fit_pair
from optimist_fast.statistics import Layout, Statistics

ETA = 1.12
EDGE = 0.5 * PADDING
"""A search starts this far from 0 or 1, where g has no slope. `fit` pads over the rest."""


class Level(NamedTuple):
    depends_on_time: bool
    log_inverse: float  # log(1/d)
    scale: float = 1.0


@make_learner.register
def build(algorithm: UCRL3, task: Task, layout: Layout) -> EpisodicLearner:
    events = 3 * (task.states + 1) * task.available.size
    level = Level(False, math.log(events) - math.log(task.delta))
    planner = new_noss(task) if algorithm.planner == "noss" else Evi()
    return assemble(algorithm, task, layout, level, whole_boxes(layout), planner)


@implements(fit_pair, Level)
def _fit_pair(level: Level, boxes: Boxes, statistics: Statistics, pair: int, time: int) -> float:
    n = float(statistics.visits[pair])
    block = 1 + math.log(n) / math.log(ETA)
    peeling = ETA * (level.log_inverse + math.log(block * (block + 1))) / n  # ℓ_n(d)/n
    rate, exponent = 2 * (n + 1) / (n * n), level.log_inverse + 0.5 * math.log(n + 1)
    mixture = rate * (exponent + math.log(2))  # β_n(d/2)²
    for slot in range(statistics.first[pair], statistics.last_seen[pair]):
        entry = statistics.seen[slot]
        estimate = statistics.samples[entry] / n
        low, high = lower_end(estimate, peeling, mixture), upper_end(estimate, peeling, mixture)
        shift = (1 - level.scale) * estimate
        boxes.low[entry] = max(0.0, level.scale * low + shift)
        boxes.high[entry] = min(1.0, level.scale * max(estimate, high) + shift)
    boxes.unseen_high[pair] = min(1.0, level.scale * upper_end(0.0, peeling, mixture))
    bernstein = math.sqrt(2 * peeling * statistics.reward_variance[pair]) + 7 / 3 * peeling
    return level.scale * min(math.sqrt(0.25 * rate * exponent), bernstein)


@kernel
def lower_end(estimate: float, peeling: float, mixture: float) -> float:
    """The least p that meets both the Bernstein and the sub-Gaussian bound, if estimate > 0."""
    shifted = max(0.0, estimate - peeling / 3)
    bernstein = shifted * shifted / _root_sum(shifted, peeling)
    outside = max(bernstein, estimate - 0.5 * math.sqrt(mixture), EDGE * estimate)
    return _move_in(outside, estimate, mixture)


@kernel
def upper_end(estimate: float, peeling: float, mixture: float) -> float:
    """The greatest p that meets both bounds. `peeling` is ℓ_n(d)/n and `mixture` is β_n(d/2)²."""
    bernstein = _root_sum(min(1.0, estimate + peeling / 3), peeling) / (1 + 2 * peeling)
    outside = min(bernstein, estimate + 0.5 * math.sqrt(mixture), 1 - EDGE)
    return _move_in(outside, estimate, mixture)


@inlined
def _root_sum(centre: float, peeling: float) -> float:
    return centre + peeling + math.sqrt(peeling * (peeling + 2 * centre * (1 - centre)))


@kernel
def _move_in(end: float, estimate: float, mixture: float) -> float:
    """Move `end` towards the estimate until (end − estimate)² ≤ mixture·constant(end).

    The difference of the two sides is convex, so no Newton step passes the root.
    """
    for _ in range(100):
        distance = end - estimate
        constant, slope = _sub_gaussian_constant(end, distance < 0)
        excess = distance * distance - mixture * constant
        if excess <= 0:
            break
        step = excess / (2 * distance - mixture * slope)
        end -= step
        if abs(step) <= 1e-8 * min(abs(distance), end, 1 - end) + 2e-16 * end:
            break
    return end


@inlined
def _sub_gaussian_constant(p: float, below_estimate: bool) -> tuple[float, float]:
    """g̲(p) for a lower end and g(p) for an upper end, with its derivative."""
    offset, variance = 0.5 - p, p * (1 - p)
    if below_estimate and offset <= 0:
        return variance, 2 * offset
    if abs(offset) < 1e-5:
        return 0.25 - offset * offset / 3, 2 * offset / 3
    log_odds = math.copysign(math.log1p(2 * abs(offset) / min(p, 1 - p)), offset)
    constant = offset / log_odds
    return constant, (constant / variance - 1) / log_odds
