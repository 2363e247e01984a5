"""Travel between each two states, followed step by step for a learner that needs the order.

An arrival at x completes a leg from exactly the states that were visited since the last visit to
x. With the states kept in order of their last visits, a step costs as much as it completes.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from optimist_core.arrays import Floats, Integers
from optimist_fast.arrays import Indices, buffer
from optimist_fast.compiling import implements, inlined
from optimist_fast.simulation.sampling import Columns, OutcomeTable, draw, next_byte, write_column
from optimist_fast.simulation.simulator import move, prepare

STEPS, REWARD, LEGS, STEPS_AT_START, REWARD_AT_START = range(5)


class Commutes(NamedTuple):
    totals: Floats  # the STEPS and the REWARD of the run
    visited: Integers  # [1], the number of states
    recent: Indices  # those states, the latest first
    legs: Floats
    """[x, s, 5]: the STEPS, REWARD and number of the completed LEGS from s to x, and the run's
    totals at the start of the latest."""


class Followed(NamedTuple):
    """A finite model's dynamics, which also tell `commutes` of each step."""

    columns: Columns
    commutes: Commutes


def no_commutes(states: int) -> Commutes:
    shape = states, states, 5
    return Commutes(buffer(2), buffer(1, np.int64), buffer(states, np.uint32), buffer(shape))


def follow(columns: Columns, commutes: Commutes, start: int) -> Followed:
    commutes.visited[0], commutes.recent[0] = 1, start
    return Followed(columns, commutes)


@implements(prepare, Followed)
def _prepare(followed: Followed, outcomes: OutcomeTable, column: int, pair: int) -> None:
    write_column(outcomes, followed.columns, column, pair)


@implements(move, Followed)
def _move(
    followed: Followed, outcomes: OutcomeTable, column: int, unused: int, rng: Generator
) -> tuple[np.uint32, np.uint32, int]:
    byte, unused = next_byte(unused, rng)
    outcome, state = draw(outcomes, followed.columns, column, byte, rng)
    followed.commutes.totals[STEPS] += 1
    followed.commutes.totals[REWARD] += outcomes.unit_reward[outcome]
    _arrive(followed.commutes, state)
    return outcome, state, unused


@inlined
def _arrive(commutes: Commutes, state: np.uint32) -> None:
    steps, reward, legs = commutes.totals[STEPS], commutes.totals[REWARD], commutes.legs
    moved = state
    for place in range(commutes.visited[0]):
        origin = commutes.recent[place]
        commutes.recent[place] = moved
        if origin == state:
            return
        moved = origin
        legs[state, origin, STEPS] += steps - legs[state, origin, STEPS_AT_START]
        legs[state, origin, REWARD] += reward - legs[state, origin, REWARD_AT_START]
        legs[state, origin, LEGS] += 1
        legs[origin, state, STEPS_AT_START], legs[origin, state, REWARD_AT_START] = steps, reward
    commutes.recent[commutes.visited[0]] = moved
    commutes.visited[0] += 1
    for target in range(len(legs)):  # a first visit also starts the legs to states not yet seen
        legs[target, state, STEPS_AT_START], legs[target, state, REWARD_AT_START] = steps, reward
