"""Bandits: one state, and one action for each arm."""

from math import comb
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from optimist_core.algorithms.bandits import MAX_ARMS
from optimist_core.environments.registry import environment
from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_core.options import Whole

DEFAULT_ARMS = 10
FLIPS = {"bernoulli": 1, "binomial": 10}

Means = Annotated[
    tuple[Annotated[float, Field(ge=0, le=1)], ...],
    Field(min_length=1, max_length=MAX_ARMS),
    BeforeValidator(lambda means: means.split(",") if isinstance(means, str) else means),
]


@environment
def bandit(
    means: Means | None = None,
    arms: Annotated[Whole, Field(ge=2, le=MAX_ARMS)] | None = None,
    law: Literal["bernoulli", "fixed", "binomial"] = "bernoulli",
) -> MDP:
    """One state, with the listed means, or with `arms` (10) means evenly spaced in [0.1, 0.9].

    A pull pays 0 or 1, or the mean itself, or the share of heads in ten flips of a biased coin.
    """
    if means is not None and arms is not None:
        raise InputError(f"give means or arms, not both: got {len(means)} means and arms={arms}")
    mean = np.array(means or np.linspace(0.1, 0.9, arms or DEFAULT_ARMS))
    if law == "fixed":
        return MDP(np.ones((1, len(mean), 1)), mean[np.newaxis])
    flips = FLIPS[law]
    arm, heads = np.divmod(np.arange(len(mean) * (flips + 1)), flips + 1)
    ways = np.array([comb(flips, count) for count in range(flips + 1)])
    probability = ways[heads] * mean[arm] ** heads * (1 - mean[arm]) ** (flips - heads)
    state = np.zeros_like(arm)
    return MDP.from_outcomes(state, arm, state, probability, heads / flips)
