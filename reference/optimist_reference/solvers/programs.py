"""The linear program of a known model, solved in floating point by HiGHS."""

from typing import Any

import cvxpy as cp
import numpy as np
from scipy import sparse

from optimist_core.arrays import Floats, Integers
from optimist_core.mdp import MDP
from optimist_reference.sets.program import solve


def optimal_gain(mdp: MDP, rewards: Floats) -> tuple[Floats, Integers]:
    """Minimise Σg subject to g ≥ Pg and g + h ≥ r + Ph for every available pair.

    The multipliers of the second constraint are long-run frequencies, and those of the first count
    the visits on the way. Each state plays its most frequent action, or failing that its most
    visited one. Returns g and that policy.
    """
    own, following = _pair_matrices(mdp)
    gain, bias = cp.Variable(mdp.states), cp.Variable(mdp.states)
    on_the_way = (own - following) @ gain >= 0
    in_the_long_run = own @ gain + (own - following) @ bias >= rewards[mdp.available]
    solve(cp.Problem(cp.Minimize(cp.sum(gain)), [on_the_way, in_the_long_run]), cp.HIGHS, {})
    visits, frequency = _multipliers(mdp, on_the_way), _multipliers(mdp, in_the_long_run)
    recurrent = frequency.max(axis=1) > 0
    return gain.value, np.where(recurrent, frequency.argmax(axis=1), visits.argmax(axis=1))


def _pair_matrices(mdp: MDP) -> tuple[Any, Any]:
    """Two matrices that map u to u(s) and to Σ p(x|s, a)·u(x), with a row per available pair."""
    pairs = np.flatnonzero(mdp.available)
    return sparse.eye_array(mdp.states, format="csr")[pairs // mdp.actions], mdp.transitions[pairs]


def _multipliers(mdp: MDP, constraint: Any) -> Floats:
    table = np.full(mdp.available.shape, -np.inf)
    table[mdp.available] = constraint.dual_value
    return table
