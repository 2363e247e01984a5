"""The options `episodes` and `growth`, as budgets and weights for the simulator."""

import math
from typing import NamedTuple

from optimist_core.algorithms.base import Episodic
from optimist_fast.compiling import inlined
from optimist_fast.simulation.simulator import UNLIMITED


class EpisodeRule(NamedTuple):
    """Its fields are read at run time, so that one compiled loop serves every rule."""

    growth: float
    vanishing: bool
    summed: bool


def episode_rule(algorithm: Episodic) -> EpisodeRule:
    kind = algorithm.episodes
    return EpisodeRule(float(algorithm.growth), kind == "vm", kind == "sum")


@inlined
def growth_at(rule: EpisodeRule, time: int) -> float:
    """The share by which counts may grow in an episode that starts at `time`."""
    return rule.growth * math.sqrt(math.log(time) / time) if rule.vanishing else rule.growth


@inlined
def plays_allowed(rule: EpisodeRule, growth: float, visits: int) -> int:
    if rule.summed:
        return UNLIMITED
    if rule.vanishing:
        return int(growth * visits) + 1 if visits else int(growth) + 2
    return max(1, int(growth * visits))
