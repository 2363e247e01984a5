"""A policy to start policy iteration from. It affects how long that takes, not what it finds."""

import numpy as np

from optimist_core.arrays import Floats, Integers
from optimist_fast.solvers.scaled import Scaled, greatest
from optimist_fast.solvers.structure import steps_to

ROUNDS = 100
PATIENCE = 4
"""The rounds in which the spread of Tu − u must fall by a tenth."""

NEAR = 0.04
POLICY_SWEEPS = 10
"""Above a spread of `NEAR` the greedy policy changes too much to be worth sweeps of its own."""

SETTLED = 0.1
"""Once the spread times the number of states is below this, few models have a wrong action left."""


def first_guess(model: Scaled) -> Integers:
    """Modified policy iteration, or else the shortest way to the best reward."""
    policy = _modified_policy_iteration(model)
    return _towards_best_reward(model) if policy is None else policy


def _modified_policy_iteration(model: Scaled) -> Integers | None:
    """None if the model mixes slowly."""
    q_values, values, spreads = model.rewards, np.zeros(model.mdp.states), [np.inf] * PATIENCE
    for _ in range(ROUNDS):
        best = greatest(q_values)
        spread = np.ptp(best - values)
        if spread > 0.9 * spreads[-PATIENCE] or spread * len(values) < SETTLED:
            break
        spreads.append(spread)
        values = best - best[0]
        if spread < NEAR:
            values = _follow(model, q_values.argmax(axis=1), values)
        q_values = model.q_values(model.rewards, values)
    return q_values.argmax(axis=1) if spread < NEAR else None


def _follow(model: Scaled, policy: Integers, values: Floats) -> Floats:
    matrix, reward = model.moves_of(policy).matrix, model.chosen(model.rewards, policy)
    for _ in range(POLICY_SWEEPS):
        values = reward + matrix @ values
    return values


def _towards_best_reward(model: Scaled) -> Integers:
    available = model.mdp.available
    goal, action = divmod(int(model.rewards.argmax()), model.mdp.actions)
    policy = model.towards(steps_to(goal, model.moves, available.ravel()), available)
    policy[goal] = action
    return policy
