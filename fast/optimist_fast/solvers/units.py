"""Comparing actions when some rewards dwarf the others, so that no one tolerance serves all."""

import numpy as np

from optimist_core.arrays import Flags, Floats, Integers
from optimist_fast.solvers.improvement import TIE, Criterion
from optimist_fast.solvers.linear import ROUNDING, IllConditioned
from optimist_fast.solvers.moves import Moves, Values
from optimist_fast.solvers.scaled import Scaled


def by_local_values(
    model: Scaled, policy: Integers, rewards: Floats, values: Values, level: Floats, unit: Floats
) -> Criterion:
    """Compare actions by r + Pu, in whichever of two ways has the smaller terms.

    Measured from the state itself, the policy's own action is worth `level` [S], and a huge reward
    on it does not show. Measured from its successor, a huge reward on both actions cancels.
    """
    moves, unit = model.moves, unit[:, None]
    drift, size = map(model.table, moves.drift(values))
    successor = moves.target[moves.matrix.indptr[model.first_pair + policy]]
    onward, spread = map(model.table, Moves(moves.matrix, successor[moves.origin]).drift(values))
    spread = spread + model.chosen(spread, policy)[:, None]
    here = size <= spread
    advantage = np.where(
        here,
        rewards + drift - level[:, None],
        model.over_chosen(rewards, policy) + model.over_chosen(onward, policy),
    )
    found = Criterion(advantage, TIE * (unit + np.minimum(size, spread)))
    # `Values` are no finer than this. Going nowhere, or where the policy goes, needs no value.
    reference = np.where(here, values.high[:, None], values.high[successor, None])
    same = np.where(here, model.table(moves.leaving) == 0, _certain_twins(model, policy, successor))
    grain = np.where(same, 0, ROUNDING**2 * np.abs(reference))
    own = np.arange(len(policy)), policy
    advantage[own] = grain[own] = 0
    if not ((grain <= found.tolerance) | (grain < 1e-12 * np.abs(advantage))).all():
        raise IllConditioned
    return found


def _certain_twins(model: Scaled, policy: Integers, successor: Integers) -> Flags:
    """[S, A]: whether an action and the policy's own both surely lead to `successor`."""
    moves = model.moves
    certain = model.table(moves.expected(moves.target != successor[moves.source])) == 0
    return np.asarray(certain & certain[np.arange(len(policy)), policy, None])
