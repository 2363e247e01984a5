"""Models that a seed picks from a family: Garnets, and the hard models of the lower bound."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import sparse

from optimist_core.arrays import Integers
from optimist_core.environments.draws import Draws, fixed_draws
from optimist_core.environments.registry import environment
from optimist_core.errors import InputError
from optimist_core.mdp import MDP, Noise
from optimist_core.mdp_size import MAX_PAIRS, require_size
from optimist_core.options import Seed, Whole

Positive = Annotated[Whole, Field(ge=1)]
Size = Annotated[Whole, Field(ge=10, le=MAX_PAIRS)]
Diameter = Annotated[float, Field(ge=12, le=1e12)]


@environment
def garnet(
    states: Positive = 100,
    actions: Positive = 4,
    branching: Positive | None = None,
    seed: Seed = 0,
    noise: Noise = None,
) -> MDP:
    """A random communicating model with `branching` successors per pair (5 by default).

    Successors are a uniform subset of the states, their probabilities are uniform on the simplex,
    and mean rewards are uniform on [0, 1]. One action of each state includes the next state of a
    random tour of all states, which makes the model communicating.
    """
    branching = branching or min(5, states)
    if branching > states:
        raise InputError(f"branching should be at most states ({states}), got {branching}")
    pairs = states * actions
    require_size(states, actions, pairs * branching, noise)
    draws = fixed_draws(seed)
    successors = _successors(draws, states, actions, branching)
    probability = draws.laws(pairs, branching)
    rows = np.repeat(np.arange(pairs), branching)
    transitions = sparse.coo_array(
        (probability.ravel(), (rows, successors.ravel())), shape=(pairs, states)
    )
    return MDP(transitions, draws.uniform(pairs).reshape(states, actions), noise=noise)


def _successors(draws: Draws, states: int, actions: int, branching: int) -> Integers:
    anchor = draws.below(states, states * actions).reshape(states, actions)
    tour = draws.permutation(states)
    anchor[tour, draws.below(actions, states)] = np.roll(tour, -1)
    # Dirichlet-multinomial gaps around a circle give a uniform subset, which ends on the anchor.
    gaps = draws.multinomial(states - branching, draws.laws(anchor.size, branching))
    return (anchor.reshape(-1, 1) + np.cumsum(gaps + 1, axis=1)) % states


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

    This is the hard family of Jaksch, Ortner and Auer (2010), where no learner has small regret.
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
