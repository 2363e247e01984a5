"""Draw a model's outcomes, at one table look-up each.

The uniform number that picks an outcome is revealed a byte first, which names one of 256 *cells*.
Most cells lie within one outcome, and a table gives it. A cell that holds an edge of the
cumulative law takes one more draw. The table has a column, or *lane*, for each pair in use.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from optimist_core.arrays import Floats
from optimist_core.mdp import MDP
from optimist_fast.arrays import Indices, buffer, signed
from optimist_fast.compiling import inlined

BYTE_VALUES = 256
BYTES_PER_DRAW = 6
NO_BYTES = 1
"""Unused cells are carried in an integer, one per byte, below a leading 1."""

WIDE_MOVE = np.dtype([("next_state", np.uint32), ("offset", np.int32)], align=True)
NARROW_MOVE = np.dtype([("next_state", np.uint8), ("offset", np.int8)])
"""With these, the table of 100 states still fits the fastest cache."""


class OutcomeTable(NamedTuple):
    """A model's outcomes, read by all runs and written by none."""

    first: Indices  # [pairs + 1]
    next_state: Indices
    width: Floats  # the probability, in cells
    unit_reward: Floats  # on the scale [0, 1]


class Columns(NamedTuple):
    table: NDArray[np.void]  # a move for each [cell, lane]; the offset ~k means: search from k
    first: Indices  # the outcome from which each lane's offsets count
    edge: Floats  # where each outcome ends, in cells


def make_outcome_table(mdp: MDP) -> OutcomeTable:
    outcomes, (low, high) = mdp.outcomes, mdp.reward_range
    return OutcomeTable(
        outcomes.first.astype(np.uint32),
        outcomes.next_state.astype(np.uint32),
        outcomes.probability * BYTE_VALUES,
        (outcomes.reward - low) / (high - low),
    )


def empty_columns(outcome_table: OutcomeTable, columns: int) -> Columns:
    fits = outcome_table.next_state.max() < 2**8 and np.diff(outcome_table.first).max() <= 2**7
    table = buffer((BYTE_VALUES, columns), NARROW_MOVE if fits else WIDE_MOVE)
    return Columns(table, buffer(columns, np.uint32), buffer(len(outcome_table.width)))


@inlined
def write_column(outcome_table: OutcomeTable, columns: Columns, column: int, pair: int) -> None:
    first, last = signed(outcome_table.first[pair]), signed(outcome_table.first[pair + 1])
    columns.first[column] = first
    edge, begun = 0.0, 0
    for outcome in range(first, last):
        edge = edge + outcome_table.width[outcome] if outcome < last - 1 else BYTE_VALUES
        columns.edge[outcome] = edge
        next_state, offset, end = (
            outcome_table.next_state[outcome],
            outcome - first,
            min(edge, BYTE_VALUES),
        )
        reached = math.ceil(end)
        for byte in range(begun, reached):
            move = columns.table[np.uint64(byte), np.uint64(column)]
            move["next_state"], move["offset"] = next_state, offset
        if reached > max(begun, end):
            columns.table[reached - 1, column]["offset"] = ~offset
        begun = reached


@inlined
def next_byte(unused: int, rng: np.random.Generator) -> tuple[int, int]:
    """A cell, and the cells that are still unused."""
    if unused == NO_BYTES:
        unused = int(rng.random() * BYTE_VALUES**BYTES_PER_DRAW) + BYTE_VALUES**BYTES_PER_DRAW
    return unused & (BYTE_VALUES - 1), unused >> 8


@inlined
def draw(
    outcome_table: OutcomeTable, columns: Columns, column: int, byte: int, rng: np.random.Generator
) -> tuple[np.uint32, np.uint32]:
    """The outcome and its next state."""
    offset = signed(columns.table[byte, column]["offset"])
    if offset >= 0:
        return np.uint32(columns.first[column] + offset), np.uint32(
            columns.table[byte, column]["next_state"]
        )
    outcome, within_byte = columns.first[column] + ~offset, rng.random()
    while columns.edge[np.uint32(outcome)] - byte <= within_byte:
        outcome += 1
    return np.uint32(outcome), outcome_table.next_state[np.uint32(outcome)]
