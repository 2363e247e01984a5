"""KL-UCB. With 1 − q = (1 − p)·exp(−z), the divergence kl(p, q) is convex and increasing in z."""

import math
from typing import NamedTuple

from optimist_core.algorithms.bandits import KLUCB
from optimist_core.task import Task
from optimist_fast.bandits.leaders import Leaders, exceeds, index, level, no_leaders
from optimist_fast.compiling import implements, inlined, kernel
from optimist_fast.learners import make_rule

LEAST_MEAN = 1e-300
"""Stands in for 0, whose term of the divergence would be 0·inf."""

LAST_STEP = 1e-8
"""Newton's method squares the relative error, so after such a step only rounding is left."""


class Divergence(NamedTuple):
    c: float


@make_rule.register
def build(algorithm: KLUCB, task: Task) -> Leaders:
    return no_leaders(Divergence(algorithm.c), task)


@implements(level, Divergence)
def _level(bound: Divergence, time: int) -> float:
    log_time = math.log(max(time - 1, 3))
    return log_time + bound.c * math.log(log_time)


@implements(index, Divergence)
def _index(bound: Divergence, total: float, pulls: float, level: float) -> float:
    return _upper_end(max(total / pulls, LEAST_MEAN), level / pulls) if total < pulls else 1.0


@implements(exceeds, Divergence)
def _exceeds(bound: Divergence, total: float, pulls: float, level: float, bar: float) -> bool:
    shortfall = bar * pulls - total
    if shortfall < 0:
        return True
    if bar >= 1:
        return False
    # kl(p, q) = ∫ (x − p)/(x(1 − x)) dx from p to q, and x(1 − x) is least at one of the ends.
    variance = min(total * (pulls - total), pulls * pulls * bar * (1 - bar))
    if shortfall * shortfall * pulls < 2 * level * variance:
        return True
    p = max(total / pulls, LEAST_MEAN)
    rise = max(0.0, bar - p)  # a bar of 0 lies below LEAST_MEAN
    return pulls * _kl(p, rise, math.log1p(rise / (1 - bar))) < level


@inlined
def _kl(p: float, rise: float, z: float) -> float:
    """At q = p + rise."""
    return (1 - p) * z - p * math.log1p(rise / p)


@kernel
def _upper_end(p: float, radius: float) -> float:
    z = step = (math.sqrt(2 * radius * p * (1 - p)) + radius) / (1 - p)
    while abs(step) > LAST_STEP * z:
        rise = (p - 1) * math.expm1(-z)
        step = (_kl(p, rise, z) - radius) * (p + rise) / rise
        z -= step
    return p + (p - 1) * math.expm1(-z)
