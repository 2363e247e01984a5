"""Successive elimination: pull the surviving arms in turn, and drop those that trail."""

import math
from typing import Any, NamedTuple

import numpy as np

from optimist_core.algorithms.bandits import Elimination
from optimist_core.arrays import Integers
from optimist_core.task import Task
from optimist_fast.arrays import buffer_of
from optimist_fast.bandits.turns import FOR_EVER, Arms, Turn, choose
from optimist_fast.compiling import implements, inlined
from optimist_fast.learners import make_rule

SURVIVING, PLAYED = 0, 1


class Rounds(NamedTuple):
    offset: float  # log(4·arms/δ)
    survivors: Integers  # in order, at the front
    tally: Integers  # how many arms are SURVIVING, and how many of them this round has PLAYED


@make_rule.register
def build(algorithm: Elimination, task: Task) -> Rounds:
    count = int(task.available.sum())
    return Rounds(
        math.log(4 * count) - math.log(task.delta),
        buffer_of(np.arange(count), np.int64),
        buffer_of(np.array([count, 0]), np.int64),
    )


@inlined
def margin(rounds: Rounds, n: float) -> float:
    """How far a total may trail the best one after round n: 2n times the radius."""
    return math.sqrt(2 * n * (rounds.offset + 2 * math.log(n)))


@implements(choose, Rounds)
def _choose(rounds: Rounds, arms: Arms, previous: int, time: int, rng: Any) -> Turn:
    if rounds.tally[PLAYED] == rounds.tally[SURVIVING]:
        _end_round(rounds, arms, arms.pulls[previous])
    arm = rounds.survivors[rounds.tally[PLAYED]]
    rounds.tally[PLAYED] += 1
    return Turn(arm, time if rounds.tally[SURVIVING] > 1 else FOR_EVER, 0.0, 0.0)


@inlined
def _end_round(rounds: Rounds, arms: Arms, n: float) -> None:
    best = 0.0
    for place in range(rounds.tally[SURVIVING]):
        best = max(best, arms.totals[rounds.survivors[place]])
    least, kept = best - margin(rounds, n), 0
    for place in range(rounds.tally[SURVIVING]):
        arm = rounds.survivors[place]
        if arms.totals[arm] >= least:
            rounds.survivors[kept], kept = arm, kept + 1
    rounds.tally[SURVIVING], rounds.tally[PLAYED] = kept, 0
