"""Dynamics on [0, 1]. The simulator sees only the cell that the true state x lies in."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from optimist_core.arrays import Floats
from optimist_core.continuous import OUT_OF_RANGE, ContinuousMDP
from optimist_core.errors import InputError
from optimist_fast.arrays import Indices, buffer, buffer_of
from optimist_fast.compiling import implements
from optimist_fast.compiling.user_functions import callback
from optimist_fast.simulation.sampling import OutcomeTable
from optimist_fast.simulation.simulator import move, prepare


class Continuum(NamedTuple):
    mean_reward: Any
    next_state: Any
    x: Floats  # [1]
    pair: Indices  # of each column
    actions: int
    cells: int


def start_continuum(model: ContinuousMDP, cells: int, columns: int) -> Continuum:
    return Continuum(
        callback(model.mean_reward, "float64(float64, int64)").ctypes,
        callback(model.next_state, "float64(float64, int64, float64)").ctypes,
        buffer_of(np.array([model.start])),
        buffer(columns, np.uint32),
        model.actions,
        cells,
    )


@implements(prepare, Continuum)
def _prepare(continuum: Continuum, outcomes: OutcomeTable, column: int, pair: int) -> None:
    continuum.pair[column] = pair


@implements(move, Continuum)
def _move(
    continuum: Continuum, outcomes: OutcomeTable, column: int, unused: int, rng: Generator
) -> tuple[np.uint32, np.uint32, int]:
    pair = continuum.pair[column]
    action = pair % continuum.actions
    mean = continuum.mean_reward(continuum.x[0], action)
    reward = rng.random() < mean
    x = continuum.next_state(continuum.x[0], action, rng.random())
    if not (0 <= mean <= 1 and 0 <= x <= 1):
        raise InputError(OUT_OF_RANGE)
    continuum.x[0] = x
    cell = math.ceil(x * continuum.cells) - (x > 0)
    return np.uint32(outcomes.first[pair] + 2 * cell + reward), np.uint32(cell), unused
