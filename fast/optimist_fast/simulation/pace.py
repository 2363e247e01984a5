"""How an episode is played between two looks at the run. By default it is stepped."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from optimist_core.arrays import Floats
from optimist_fast.compiling import generic, inlined, kernel
from optimist_fast.simulation.sampling import OutcomeTable
from optimist_fast.simulation.simulator import (
    LAST_STEP,
    STATE,
    STEPS,
    SUM_LEFT,
    UNUSED_BYTES,
    WEIGHTED,
    SimulatorState,
    move,
    play,
)

STEPS_BETWEEN_LOOKS = 2**20
"""The most plain steps in a row, after which a run checks whether it was abandoned."""


class Stepping(NamedTuple):
    most_steps: int


@generic
def proceed(
    pace: Any,
    outcomes: OutcomeTable,
    simulator: SimulatorState,
    mixing_chance: Floats | None,
    cumulative: Floats | None,
    model_rng: Generator,
    learner_rng: Generator,
    checkpoint: int,
) -> bool:
    """Play for a while, and not past the `checkpoint`. Returns False if the episode ended first.

    A randomised policy has a `mixing_chance` [S], or `cumulative` chances of its actions [S, A].
    """
    until = min(checkpoint, simulator.position[STEPS] + pace.most_steps)
    return step(outcomes, simulator, mixing_chance, cumulative, model_rng, learner_rng, until)


@inlined
def step(
    outcomes: OutcomeTable,
    simulator: SimulatorState,
    mixing_chance: Floats | None,
    cumulative: Floats | None,
    model_rng: Generator,
    learner_rng: Generator,
    until: int,
) -> bool:
    """Like `play`, for either kind of randomised policy."""
    if cumulative is None:
        return play(outcomes, simulator, mixing_chance, model_rng, learner_rng, until)
    _play_at_random(outcomes, simulator, cumulative, model_rng, learner_rng, until)
    return bool(simulator.position[STEPS] == until)


@kernel
def _play_at_random(
    outcomes: OutcomeTable,
    simulator: SimulatorState,
    cumulative: Floats,
    model_rng: Generator,
    learner_rng: Generator,
    until: int,
) -> None:
    """Like `play`, with one draw from `cumulative` [S, A] for each action."""
    position, limits, actions = simulator.position, simulator.limits, cumulative.shape[1]
    steps, unused, sum_left = position[STEPS], position[UNUSED_BYTES], limits[SUM_LEFT]
    state, last = np.uint32(position[STATE]), min(until, limits[LAST_STEP])
    while steps < last and sum_left > 0:
        uniform, chosen = learner_rng.random(), state * actions
        for action in range(actions - 1):
            chosen += cumulative[state, np.uint64(action)] <= uniform
        pair: Any = np.uint32(chosen)
        if simulator.budget[pair] == 0:
            break
        simulator.budget[pair] -= 1
        sum_left -= simulator.weight[pair] * limits[WEIGHTED]
        outcome, state, unused = move(simulator.dynamics, outcomes, pair, unused, model_rng)
        simulator.counts[outcome] += 1
        if len(simulator.trace):
            simulator.trace[np.uint64(steps)] = outcome
        steps += 1
    position[STEPS], position[STATE], position[UNUSED_BYTES] = steps, state, unused
    limits[SUM_LEFT] = sum_left
