"""The options `episodes` and `growth`, as budgets and weights for the simulator."""

import math
from typing import NamedTuple

import numpy as np

from optimist_core.algorithms.base import Episodic
from optimist_core.arrays import Integers
from optimist_fast.arrays import buffer
from optimist_fast.compiling import inlined
from optimist_fast.simulation.simulator import LAST_STEP, STATE, STEPS, UNLIMITED, SimulatorState


class EpisodeRule(NamedTuple):
    """Its fields are read at run time, so that one compiled loop serves every rule."""

    growth: float
    vanishing: bool
    summed: bool
    dynamic: bool
    began: Integers  # [1], the steps played before the current episode


def episode_rule(algorithm: Episodic) -> EpisodeRule:
    kind = algorithm.episodes
    flags = kind == "vm", kind == "sum", algorithm.dynamic_episodes
    return EpisodeRule(float(algorithm.growth), *flags, buffer(1, np.int64))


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
    return max(0 if rule.dynamic else 1, int(growth * visits))


@inlined
def next_length(rule: EpisodeRule, steps: int) -> int:
    """The longest length of the episode that starts after `steps`, whose start is noted."""
    length, rule.began[0] = steps - rule.began[0], steps
    return int(length + 1) if rule.dynamic else UNLIMITED


@inlined
def allow_last_play(rule: EpisodeRule, simulator: SimulatorState) -> bool:
    """A dynamic episode that a budget has stopped ends with one play beyond that budget."""
    steps = simulator.position[STEPS]
    if not (rule.dynamic and steps < simulator.limits[LAST_STEP] < UNLIMITED):
        return False
    simulator.budget[simulator.leader[simulator.position[STATE]]] = 1
    simulator.limits[LAST_STEP] = steps + 1
    return True
