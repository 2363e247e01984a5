"""RiverSwim: a small sure reward downstream, a large one against the current."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from optimist_core.environments.registry import environment
from optimist_core.mdp import MDP, Noise
from optimist_core.mdp_size import require_size
from optimist_core.options import Whole

LEFT, RIGHT = 0, 1

SWIMMING_RIGHT = {
    # (back, stay, forward) in the first state, the interior and the last state
    "osband": [(0, 0.4, 0.6), (0.05, 0.6, 0.35), (0.4, 0.6, 0)],
    "bourel": [(0, 0.6, 0.4), (0.05, 0.55, 0.4), (0.05, 0.95, 0)],
}
SWIMMING_RIGHT["ergodic"] = SWIMMING_RIGHT["bourel"]


@environment
def riverswim(
    states: Annotated[Whole, Field(ge=2)] = 6,
    variant: Literal["osband", "bourel", "ergodic"] = "osband",
    noise: Noise = None,
) -> MDP:
    """A chain where "left" pays 0.005 at the left end and "right" pays 1 at the right end."""
    require_size(states, 2, (5 if variant == "ergodic" else 4) * states, noise)
    probability = np.empty((states, 2, 3))
    probability[:, LEFT] = (1, 0, 0)
    if variant == "ergodic":
        probability[:-1, LEFT] = (0.9, 0, 0.1)
    probability[:, RIGHT] = np.repeat(SWIMMING_RIGHT[variant], [1, states - 2, 1], axis=0)
    rewards = np.zeros((states, 2))
    rewards[0, LEFT], rewards[-1, RIGHT] = 0.005, 1
    state, action, move = np.nonzero(probability)
    next_state = np.clip(state + move - 1, 0, states - 1)
    return MDP.from_outcomes(
        state,
        action,
        next_state,
        probability[state, action, move],
        rewards[state, action],
        noise=noise,
    )
