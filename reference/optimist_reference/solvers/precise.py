"""A model in decimal numbers with so many digits that no policy's equations are ill-conditioned.

Arrays here hold `Decimal` objects, and must be used inside `enough_digits`.
"""

import decimal
from contextlib import AbstractContextManager
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from optimist_core.arrays import Floats
from optimist_core.errors import InputError, PlanningError
from optimist_core.mdp import MDP

Decimals: TypeAlias = Any
"""An array of `Decimal` objects, which numpy's annotations cannot describe."""

MAX_STATES = 300

TIE = Decimal("1e-13")
"""What rounding the model to floats may have done to a tie, as in (0.1 + 0.3)/2 against 0.2."""

NEGLIGIBLE = Decimal("1e-40")
"""Far below what a float can show, and far above the rounding of this arithmetic."""


def require_small(mdp: MDP) -> None:
    """Refuse a model that this arithmetic would take too long for."""
    if mdp.states > MAX_STATES:
        raise InputError(
            f"the reference analyses models of at most {MAX_STATES} states, got {mdp.states}"
        )


def enough_digits(
    mdp: MDP, policy: Floats | None = None
) -> AbstractContextManager[decimal.Context]:
    """Equations lose about as many digits as the rarest path without a loop has leading zeros."""
    require_small(mdp)
    rarest = np.ones(mdp.states)
    np.minimum.at(rarest, mdp.outcomes.pair // mdp.actions, mdp.outcomes.probability)
    zeros = -np.log10(rarest).sum()
    if policy is not None:
        zeros -= np.log10(policy.min(axis=1, where=policy > 0, initial=1)).sum()
    offset = Decimal(abs(mdp.rewards).max()).adjusted() - finest_reward(mdp).adjusted()
    return decimal.localcontext(decimal.Context(prec=80 + int(2 * zeros) + max(offset, 0)))


def decimals(values: ArrayLike) -> Decimals:
    """Each float as the decimal that it is exactly."""
    return np.asarray(np.frompyfunc(Decimal, 1, 1)(np.asarray(values, dtype=float)))


def floats(values: Decimals) -> Floats:
    """Each decimal as the nearest float."""
    return np.asarray(values, dtype=float)


def rounded(values: Decimals, unit: Decimal) -> Floats:
    """Floats, after dropping the digits below 1e-30·unit so that equal values stay equal."""
    grid = Decimal(10) ** (unit.adjusted() - 30)
    result = floats([(value / grid).to_integral_value() * grid for value in values]) + 0.0
    if np.isinf(result).any():
        raise PlanningError(f"a result should fit in a float, but is {max(values, key=abs):.3g}")
    return result


def reward_width(mdp: MDP) -> Decimal:
    """The greatest mean reward minus the least, or their size if they are equal, or else 1."""
    paid = mdp.rewards[mdp.available]
    return Decimal(paid.max()) - Decimal(paid.min()) or Decimal(abs(paid).max() or 1.0)


def finest_reward(mdp: MDP) -> Decimal:
    """The smallest size of a mean reward other than 0, or `reward_width` if that is less.

    Beside rewards of everyday size, one such as 0.1 + 0.2 − 0.3 is taken for a rounded 0.
    """
    sizes = abs(mdp.rewards)
    zero = float(TIE) if any(1e-3 <= size <= 1e3 for size in sizes.flat) else 0
    return min([reward_width(mdp), *decimals(sizes[sizes > zero])])


def reward_unit(mdp: MDP, mean_size: Decimals) -> Decimals:
    """What a tie is measured by [S], given the long-run mean of |r| from each state.

    A penalty that is never paid, or paid only once, has no part in it.
    """
    return (abs(mean_size) + finest_reward(mdp)).clip(max=reward_width(mdp))


def distributions(rows: ArrayLike) -> Decimals:
    """Rescale along the last axis, as floats sum to 1 only roughly. Empty rows stay empty."""
    weights = decimals(rows)
    sums = weights.sum(axis=-1, keepdims=True)
    return np.asarray(weights / np.where(sums == 0, 1, sums))


def transitions(mdp: MDP) -> Decimals:
    """Probabilities [S, A, S]."""
    return distributions(mdp.transitions.toarray().reshape(mdp.states, mdp.actions, mdp.states))


def solve_linear(matrix: Decimals, right: Decimals) -> Decimals:
    """Gaussian elimination with partial pivoting; numpy's own works on floats only."""
    size = len(matrix)
    rows = np.column_stack([matrix, right])
    for k in range(size):
        pivot = k + int(np.argmax(abs(rows[k:, k])))
        rows[[k, pivot]] = rows[[pivot, k]]
        rows[k, k:] /= rows[k, k]
        below = k + 1 + np.flatnonzero(rows[k + 1 :, k])
        rows[below, k:] -= np.outer(rows[below, k], rows[k, k:])
    solution = rows[:, size:]
    for k in reversed(range(size)):
        solution[:k] -= np.outer(rows[:k, k], solution[k])
    return solution.reshape(right.shape)
