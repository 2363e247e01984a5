"""Garnet: seeded random models with a fixed number of successors per pair."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import sparse

from optimist_core.arrays import Integers
from optimist_core.environments.draws import Draws, fixed_draws
from optimist_core.environments.registry import environment
from optimist_core.errors import InputError
from optimist_core.mdp import MDP, Noise
from optimist_core.mdp_size import require_size
from optimist_core.options import Seed, Whole

Positive = Annotated[Whole, Field(ge=1)]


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
