"""The hard family of Jaksch, Ortner and Auer (2010), on which no learner has small regret."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import sparse

from optimist_core.environments.draws import fixed_draws
from optimist_core.environments.registry import environment
from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_core.mdp_size import MAX_PAIRS, require_size
from optimist_core.options import Seed, Whole

Size = Annotated[Whole, Field(ge=10, le=MAX_PAIRS)]
Diameter = Annotated[float, Field(ge=12, le=1e12)]


def dimensions(states: int, actions: int, diameter: float, horizon: int) -> tuple[int, int, float]:
    """The paper's k, A′ and D′, if its conditions on the diameter and the horizon hold."""
    least = 20 * (math.log(states) / math.log(actions))
    if diameter < least:
        raise InputError(f"diameter should be at least 20·log_A(S) = {least:.6g}, got {diameter:g}")
    if horizon < diameter * states * actions:
        raise InputError(
            f"horizon should be at least D·S·A = {math.ceil(diameter * states * actions):,}, "
            f"got {horizon:,}"
        )
    return states // 2, (actions - 1) // 2, diameter / 4


@environment
def lower_bound(
    states: Size = 10,
    actions: Size = 10,
    diameter: Diameter = 20,
    horizon: Annotated[Whole, Field(le=10**18)] = 10**6,
    seed: Seed = 0,
) -> MDP:
    """Copies of a low and a high state, with one slightly better action hidden by `seed`.

    Copy i has the low state 2i and the high state 2i + 1. The first A′ actions flip between the
    two with probability 1/D′ and pay 1 in the high state. The other A′ + 1 pay 0 and walk a tree
    of the low states. The advantage is tuned to stay hidden for `horizon` steps.
    """
    copies, arms, sojourn = dimensions(states, actions, diameter, horizon)
    shape = (2 * copies, 2 * arms + 1)
    require_size(*shape, 2 * math.prod(shape))
    state, action = np.indices(shape)
    target, chance = state ^ 1, np.full(shape, 1 / sojourn)

    draws = fixed_draws(seed)
    good_copy, good_arm = draws.below(copies, 1)[0], draws.below(arms, 1)[0]
    chance[2 * good_copy, good_arm] += math.sqrt(copies * arms / (horizon * sojourn)) / 5

    copy = np.arange(copies)[:, None]
    relatives = np.hstack([(copy - 1) // arms, arms * copy + 1 + np.arange(arms)])
    target[:, arms:], chance[:, arms:] = state[:, arms:], 1
    target[::2, arms:] = 2 * np.where((relatives >= 0) & (relatives < copies), relatives, copy)

    pairs = np.tile(np.arange(state.size), 2)
    transitions = sparse.coo_array(
        (np.append(chance, 1 - chance), (pairs, np.append(target, state))),
        shape=(state.size, len(state)),
    )
    return MDP(transitions, (state % 2 == 1) & (action < arms))
