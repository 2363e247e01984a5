"""Tiny models whose answers can be worked out by hand."""

from typing import Annotated

from pydantic import Field

from optimist_core.environments.registry import environment
from optimist_core.mdp import MDP, Noise

STAY, MOVE = 0, 1


@environment
def two_state() -> MDP:
    """Two states that swap at every step and pay 1 and 0: the smallest periodic model."""
    return MDP([[[0, 1]], [[1, 0]]], [[1], [0]])


@environment
def three_state(noise: Noise = None) -> MDP:
    """A ring of three states, where staying pays 2, 1, 3 and moving on pays 0, 0, 4."""
    outcomes = [
        (0, STAY, 0, 1, 2),
        (0, MOVE, 1, 1, 0),
        (1, STAY, 1, 1, 1),
        (1, MOVE, 2, 1, 0),
        (2, STAY, 2, 1, 3),
        (2, MOVE, 0, 1, 4),
    ]
    return MDP.from_outcomes(*zip(*outcomes, strict=True), noise=noise, reward_range=(0, 4))


@environment
def span_example(chance: Annotated[float, Field(ge=0, lt=1)] = 0.005, noise: Noise = None) -> MDP:
    """Three states with a bias span near 1, one of them entered only with a small `chance`."""
    outcomes = [
        (0, MOVE, 1, chance, 0),
        (0, MOVE, 2, 1 - chance, 0),
        (1, MOVE, 0, 1, 1 / 3),
        (2, STAY, 2, 1, 2 / 3),
        (2, MOVE, 1, chance, 2 / 3),
        (2, MOVE, 0, 1 - chance, 2 / 3),
    ]
    return MDP.from_outcomes(*zip(*outcomes, strict=True), noise=noise)
