"""Play a policy until it has used up the budget of a pair.

State s plays the pair in lane s. Under a randomised policy it may take a *detour*: lane S + s.
"""

from typing import Any, NamedTuple

import numpy as np

from optimist_core.arrays import Floats, Integers
from optimist_core.mdp import MDP
from optimist_fast.arrays import Indices, buffer
from optimist_fast.compiling import generic, implements, inlined, kernel
from optimist_fast.simulation.sampling import (
    NO_BYTES,
    Columns,
    OutcomeTable,
    draw,
    next_byte,
    write_column,
)

STEPS, STATE, UNUSED_BYTES = 0, 1, 2


class SimulatorState(NamedTuple):
    """One run's position, policy and counts."""

    dynamics: Any  # its class selects `prepare` and `move`
    position: Integers  # STEPS played, the STATE, and the UNUSED_BYTES of the last draw
    pair: Indices  # of each lane
    account: Indices  # of each lane: the pair whose budget it spends
    budget: Integers  # of each pair
    counts: Integers  # of each outcome
    trace: Indices  # the outcome of each step, or empty


def start_simulator(mdp: MDP, dynamics: Any, columns: int, traced_steps: int) -> SimulatorState:
    simulator = SimulatorState(
        dynamics,
        buffer(3, np.int64),
        buffer(columns, np.uint32),
        buffer(columns, np.uint32),
        buffer(mdp.available.size, np.int64),
        buffer(len(mdp.outcomes.pair), np.int64),
        buffer(traced_steps, np.uint32),
    )
    simulator.position[STATE], simulator.position[UNUSED_BYTES] = mdp.start, NO_BYTES
    simulator.pair[:] = mdp.available.size  # no pair yet
    return simulator


@generic
def prepare(dynamics: Any, outcome_table: OutcomeTable, column: int, pair: int) -> None:
    """Called when a lane gets a new pair."""
    raise NotImplementedError


@generic
def move(
    dynamics: Any, outcome_table: OutcomeTable, column: int, unused: int, rng: np.random.Generator
) -> tuple[np.uint32, np.uint32, int]:
    """One step: its outcome, the next state, and the cells that are still unused."""
    raise NotImplementedError


@implements(prepare, Columns)
def _prepare(columns: Columns, outcome_table: OutcomeTable, column: int, pair: int) -> None:
    write_column(outcome_table, columns, column, pair)


@implements(move, Columns)
def _move(
    columns: Columns,
    outcome_table: OutcomeTable,
    column: int,
    unused: int,
    rng: np.random.Generator,
) -> tuple[np.uint32, np.uint32, int]:
    byte, unused = next_byte(unused, rng)
    outcome, state = draw(outcome_table, columns, column, byte, rng)
    return outcome, state, unused


@inlined
def assign(
    outcome_table: OutcomeTable,
    simulator: SimulatorState,
    column: int,
    pair: int,
    account: int,
    budget: int,
) -> None:
    simulator.account[column], simulator.budget[account] = account, budget
    if simulator.pair[column] != pair:
        simulator.pair[column] = pair
        prepare(simulator.dynamics, outcome_table, column, pair)


@kernel
def play(
    outcome_table: OutcomeTable,
    simulator: SimulatorState,
    mixing_chance: Floats | None,
    model_rng: np.random.Generator,
    learner_rng: np.random.Generator,
    until: int,
) -> bool:
    """Step until `until` steps are played in all. Returns False if a budget ran out first."""
    steps, unused = simulator.position[STEPS], simulator.position[UNUSED_BYTES]
    state: Any = np.uint32(simulator.position[STATE])
    while steps < until:
        column = state
        if mixing_chance is not None:
            chance = mixing_chance[state]
            if chance > 0 and learner_rng.random() < chance:
                column = np.uint32(state + len(mixing_chance))
        account = simulator.account[column]
        if simulator.budget[account] == 0:
            break
        simulator.budget[account] -= 1
        outcome, state, unused = move(simulator.dynamics, outcome_table, column, unused, model_rng)
        simulator.counts[outcome] += 1
        if len(simulator.trace):
            simulator.trace[np.uint64(steps)] = outcome
        steps += 1
    simulator.position[STEPS], simulator.position[STATE], simulator.position[UNUSED_BYTES] = (
        steps,
        state,
        unused,
    )
    return bool(steps == until)
