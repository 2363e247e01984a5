"""ε-greedy. Its coin does not depend on the rewards, so it is tossed ahead of the steps."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from optimist_core.algorithms.bandits import EpsilonGreedy
from optimist_core.arrays import Flags, Integers
from optimist_core.task import Task
from optimist_fast.arrays import buffer, buffer_of
from optimist_fast.bandits.leaders import MEAN_ALONE, Leaders, catch_up, lead, no_leaders
from optimist_fast.bandits.turns import Arms, Turn, choose, stays
from optimist_fast.compiling import implements, inlined
from optimist_fast.learners import make_rule

MOST_TOSSES_AHEAD = 2**10


class Explorer(NamedTuple):
    """ε = constant + scale/t, of which one term is 0."""

    constant: float
    scale: float
    leaders: Leaders
    tossed: Integers  # [1], the last step whose coin was tossed; no step before it is to explore
    explores: Flags  # [1], whether that step does


@make_rule.register
def build(algorithm: EpsilonGreedy, task: Task) -> Explorer:
    count = int(task.available.sum())
    constant, scale = algorithm.epsilon, 0.0
    if algorithm.schedule == "decaying":
        constant, scale = 0.0, algorithm.c * count / algorithm.d**2
    tossed = buffer_of(np.array([count]), np.int64)
    return Explorer(constant, scale, no_leaders(MEAN_ALONE, task), tossed, buffer(1, np.bool_))


@implements(choose, Explorer)
def _choose(rule: Explorer, arms: Arms, previous: int, time: int, rng: Generator) -> Turn:
    if time <= len(arms.pulls):
        return Turn(time - 1, time, 0.0, 0.0)
    catch_up(rule.leaders, arms, previous, time)
    if time > rule.tossed[0]:
        _toss_ahead(rule, time, rng)
    last_greedy = rule.tossed[0] - rule.explores[0]
    if time > last_greedy:
        return Turn(int(rng.random() * len(arms.pulls)), time, 0.0, 0.0)
    turn = lead(rule.leaders, arms, time)
    return Turn(turn.arm, min(turn.last, last_greedy), turn.level, turn.bar)


@implements(stays, Explorer)
def _stays(
    rule: Explorer, turn: Turn, reward: float, total: float, pulls: float, rng: Generator
) -> bool:
    return stays(rule.leaders, turn, reward, total, pulls, rng)


@inlined
def _toss_ahead(rule: Explorer, time: int, rng: Generator) -> None:
    step, explores = time - 1, False
    while not explores and step < time + MOST_TOSSES_AHEAD:
        step += 1
        explores = (rng.random() - rule.constant) * step < rule.scale
    rule.tossed[0], rule.explores[0] = step, explores
