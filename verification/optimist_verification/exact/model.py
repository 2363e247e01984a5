"""Which model in fractions an MDP's floats stand for."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from optimist_core.errors import InputError
from optimist_core.mdp import MDP

MAX_STATES, MAX_TRANSITIONS, MAX_DIGITS = 100, 5000, 1000

SIMPLE_DENOMINATOR = 10**6
CLOSE = Fraction(1, 2**49)
"""A few roundings, such as those of rescaling a row to sum to 1."""


class Action(NamedTuple):
    reward: Fraction
    law: dict[int, Fraction]  # the positive probability of each successor


Model = list[dict[int, Action]]
"""The available actions of each state."""


def rational_model(mdp: MDP) -> Model:
    """Read each probability and mean reward by `as_fraction`, and divide each law by its sum."""
    _refuse_above(MAX_STATES, mdp.states, "states")
    _refuse_above(MAX_TRANSITIONS, mdp.transitions.nnz, "transitions")
    table = mdp.transitions
    model: Model = [{} for _ in range(mdp.states)]
    for state, action in np.argwhere(mdp.available).tolist():
        pair = state * mdp.actions + action
        row = range(table.indptr[pair], table.indptr[pair + 1])
        weights = {int(table.indices[i]): as_fraction(table.data[i]) for i in row if table.data[i]}
        total = sum(weights.values())
        law = {x: weight / total for x, weight in weights.items()}
        model[state][action] = Action(as_fraction(mdp.rewards[state, action]), law)
    _refuse_above(MAX_DIGITS, _digits(model), "digits in its denominators")
    return model


def as_fraction(number: float) -> Fraction:
    """The nearest fraction with a denominator up to 10⁶ if it is within a relative 2⁻⁴⁹, and
    otherwise the number rounded to 15 significant digits."""
    exact = Fraction(number)
    simple = exact.limit_denominator(SIMPLE_DENOMINATOR)
    return simple if abs(simple - exact) <= CLOSE * abs(exact) else Fraction(f"{number:.15g}")


def _digits(model: Model) -> int:
    """Sum over states of the longest common denominator of a law: about the length of the gain."""

    def length(action: Action) -> float:
        return math.log10(math.lcm(*(chance.denominator for chance in action.law.values())))

    return math.ceil(sum(max(map(length, actions.values())) for actions in model))


def _refuse_above(limit: int, size: int, what: str) -> None:
    if size > limit:
        raise InputError(f"a model solved exactly should have at most {limit} {what}, got {size}")
