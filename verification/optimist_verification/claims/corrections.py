"""Demonstrations for docs/corrections.md. Each shows that a statement needs the change we made."""

from fractions import Fraction

import numpy as np

from optimist_core.environments.seeded import lower_bound
from optimist_core.mdp import MDP
from optimist_fast.solvers.iteration import value_iteration
from optimist_fast.solvers.optimal import solve
from optimist_reference import bounds
from optimist_reference.secretary import secretary_best_cutoff, secretary_success
from optimist_verification.claim import Effort, claim, require, require_close


@claim("Correction: the lower-bound MDP does not force regret 0.015 sqrt(DSAT)", "computed")
def lower_bound_constant(effort: Effort) -> str:
    size, horizon = (10, 10, 20), 2000
    family = [lower_bound(*size, horizon, seed) for seed in range(3)]
    fixed = [MDP(m.transitions[:: m.actions], m.rewards[:, :1], start=m.start) for m in family]
    earned = min(value_iteration(mdp, horizon).values[-1, mdp.start] for mdp in fixed)
    regret = horizon * solve(family[0]).gain[0] - earned
    ours = bounds.unavoidable_regret(*size, horizon)
    quoted = 0.015 * np.sqrt(np.prod(size) * horizon)
    require(ours < regret < quoted, f"always playing action 0 has regret {regret}")
    return (
        f"S = A = 10, D = 20, T = {horizon:,}: always playing action 0 has expected regret at most "
        f"{regret:.1f}, below {quoted:.1f}; our bound is {ours:.1f}"
    )


@claim("Correction: an aperiodic optimal policy does not make value iteration converge", "computed")
def periodic_iterates(effort: Effort) -> str:
    left, right, rest = np.eye(3)
    mdp = MDP([[right, right], [left, rest], [rest, left]], np.array([[1, 1], [0, 0], [0.5, 0]]))
    increments = np.diff(value_iteration(mdp, 1000).values, axis=0)
    require_close("optimal gain", solve(mdp).gain, np.full(3, 0.5), 1e-12)
    require_close("increments", increments[-2:], [[1, 0, 0.5], [0, 1, 0.5]])
    return "3 states, 1,000 sweeps: the increments alternate between (1, 0, 0.5) and (0, 1, 0.5)"


@claim("Correction: the optimal gain can depend on the start state", "computed")
def gain_by_state(effort: Effort) -> str:
    gain = solve(MDP([[[0, 0.5, 0.5]], [[0, 1, 0]], [[0, 0, 1]]], [[0], [0], [1]])).gain
    require_close("optimal gain", gain, [0.5, 0, 1], 1e-12)
    return "a fair coin between two absorbing states that pay 0 and 1: the gains are 0.5, 0 and 1"


@claim("Correction: the secretary rule's 37% is a limit", "computed")
def secretary_limit(effort: Effort) -> str:
    best = [secretary_success(n, secretary_best_cutoff(n)) for n in (3, 10, 100)]
    require(best[0] == Fraction(1, 2) > best[1] > best[2] > 1 / np.e, f"the rates are {best}")
    return "the best rates for 3, 10 and 100 options: " + ", ".join(f"{float(p):.4f}" for p in best)
