"""Decide when to leap and when to step.

Leaps are paid for from a credit, which is counted in the time of one plain step. A step that is
leapt earns its whole time, and one that is played plainly earns a small share. So where leaps gain
nothing, they cost about that share. No clock is read, and a seed fixes every decision.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from optimist_core.arrays import Floats, Integers
from optimist_core.job import Job
from optimist_core.mdp import MDP
from optimist_fast.arrays import buffer, buffer_of
from optimist_fast.compiling import implements, kernel
from optimist_fast.leaping.elimination import PARTS, WORK, Chain, Choices, empty_chain, reduce_chain
from optimist_fast.leaping.episodes import LEAST_CAUTION, Workspace, leap
from optimist_fast.leaping.paths import WORK_PER_DRAW, MeanPath, empty_path
from optimist_fast.simulation.pace import STEPS_BETWEEN_LOOKS, Stepping, proceed, step
from optimist_fast.simulation.sampling import OutcomeTable
from optimist_fast.simulation.simulator import LAST_STEP, STEPS, SimulatorState

CREDIT, PRICE, PATIENCE = 0, 1, 2

STEPS_PER_CREDIT = 32
PATHS_PER_LEAP = 4
MOST_PASSAGES = 2**19
"""A chain that needs more, beyond four for each of its steps, is stepped."""
BYTES_PER_PART, BYTES_PER_STATE = 104, 150


class Leaping(NamedTuple):
    chain: Chain
    choices: Choices
    work: Workspace
    account: Integers  # the CREDIT, the PRICE of a leap, and the PATIENCE: steps to play before one


Pace = Stepping | Leaping


def pace_for(job: Job, columns: Integers) -> Pace:
    """For a policy under which each state chooses among its row of `columns`."""
    if not job.leaps or job.continuum is not None or job.algorithm.needs_order:
        return Stepping(STEPS_BETWEEN_LOOKS)
    return start_leaping(job.mdp, columns, job.task.horizon)


def bytes_needed(job: Job, choices: int) -> int:
    """At most: a chain touches only what it fills."""
    parts = _room_in_parts(job.mdp, choices, job.task.horizon)
    return BYTES_PER_PART * parts + BYTES_PER_STATE * job.mdp.states


def _room_in_parts(mdp: MDP, choices: int, horizon: int) -> int:
    """For the steps of any policy with that many choices in a state, and for its passages."""
    affordable = horizon // (STEPS_PER_CREDIT * PATHS_PER_LEAP * WORK_PER_DRAW)
    return _most_steps(mdp, choices) * 5 + min(MOST_PASSAGES, mdp.states**3, affordable)


def _most_steps(mdp: MDP, choices: int) -> int:
    outcomes = np.diff(mdp.outcomes.first).reshape(mdp.available.shape)
    return choices * int(outcomes.max(axis=1).sum())


def start_leaping(mdp: MDP, columns: Integers, horizon: int) -> Leaping:
    chain = empty_chain(mdp.states, _room_in_parts(mdp, columns.shape[1], horizon))
    steps = _most_steps(mdp, columns.shape[1])
    mean = MeanPath(buffer(len(chain.edges)), buffer(steps))
    small = buffer(3, np.int64), buffer(3, np.int64), buffer(mdp.available.size)
    caution = buffer_of(np.array([2 * LEAST_CAUTION]))
    work = Workspace(empty_path(chain), empty_path(chain), mean, *small, caution)
    choices = Choices(buffer_of(columns, np.int64), buffer_of(np.ones(columns.shape)))
    price = WORK_PER_DRAW * steps
    return Leaping(chain, choices, work, buffer_of(np.array([0, price, price]), np.int64))


@implements(proceed, Leaping)
def _proceed(
    leaping: Leaping,
    outcomes: OutcomeTable,
    simulator: SimulatorState,
    mixing_chance: Floats | None,
    cumulative: Floats | None,
    model_rng: Generator,
    learner_rng: Generator,
    checkpoint: int,
) -> bool:
    account, position = leaping.account, simulator.position
    last = min(checkpoint, simulator.limits[LAST_STEP])
    # The first leap leaves the last few steps to be played plainly. If they prove many, the
    # second goes all the way.
    for attempt in range(2):
        wait = max(account[PATIENCE], STEPS_PER_CREDIT * (account[PRICE] - account[CREDIT]))
        before = position[STEPS]
        until = min(checkpoint, before + min(wait, STEPS_BETWEEN_LOOKS))
        going = step(outcomes, simulator, mixing_chance, cumulative, model_rng, learner_rng, until)
        account[CREDIT] += position[STEPS] // STEPS_PER_CREDIT - before // STEPS_PER_CREDIT
        if not going:
            return False
        if account[CREDIT] < account[PRICE] or last - position[STEPS] <= account[PATIENCE]:
            return True
        read_policy(leaping.choices.chance, mixing_chance, cumulative)
        if not _try_to_leap(leaping, outcomes, simulator, last, attempt == 0, model_rng):
            return False
    return True


@kernel
def read_policy(chance: Floats, mixing_chance: Floats | None, cumulative: Floats | None) -> None:
    if mixing_chance is not None:
        for state, mixing in enumerate(mixing_chance):
            chance[state, 0], chance[state, 1] = 1 - mixing, mixing
    if cumulative is not None:
        for state in range(len(chance)):
            below = 0.0
            for action, reached in enumerate(cumulative[state]):
                chance[state, action], below = reached - below, reached


@kernel
def _try_to_leap(
    leaping: Leaping,
    outcomes: OutcomeTable,
    simulator: SimulatorState,
    last: int,
    stop_short: bool,
    rng: Generator,
) -> bool:
    """Returns False if a budget ended the episode."""
    chain, account, before = leaping.chain, leaping.account, simulator.position[STEPS]
    going = True
    if reduce_chain(chain, leaping.choices, outcomes, simulator, last - before, account[CREDIT]):
        one_path = WORK_PER_DRAW * chain.sizes[PARTS]
        account[PRICE] = chain.sizes[WORK] + PATHS_PER_LEAP * one_path
        account[PATIENCE] = min(one_path, STEPS_BETWEEN_LOOKS)
        if account[PRICE] <= account[CREDIT] and one_path < last - before:
            near = account[PATIENCE] // 2 if stop_short else 0
            going = leap(chain, leaping.work, simulator, last, near, rng)
    else:
        account[PRICE] = 2 * max(chain.sizes[WORK], account[PRICE])
        account[CREDIT] = min(account[CREDIT], account[PRICE] // 2)
    account[CREDIT] += simulator.position[STEPS] - before - chain.sizes[WORK]
    return going
