"""The inner problem of optimistic planning, handed to cvxpy for all pairs at once."""

from collections.abc import Callable
from typing import Any

import cvxpy as cp
import numpy as np

from optimist_core.arrays import Floats
from optimist_core.errors import PlanningError

Constraints = Callable[[cp.Expression], list[cp.Constraint]]

# HiGHS accepts no tolerance below 1e-10, and an interval can be narrower than that. Magnifying
# the bounds and the objective by 2^13 brings the tolerances down to about 1e-14.
MAGNIFICATION = 13
HIGHS_OPTIONS = {
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "user_bound_scale": MAGNIFICATION,
    "presolve": "off",
}
MAX_COMPILED_PARAMETERS = 2_000
"""Compiling a program once for all values of n parameters takes cvxpy 8n² bytes. A larger program
is compiled afresh for each value."""


class LinearProgram:
    """For each pair, maximise Σ_x q(x)·w(x) over its row of q, subject to `constraints(q)`.

    q has one row per pair. No constraint joins two rows, so maximising the sum over all pairs
    maximises each of them.
    """

    def __init__(self, shape: tuple[int, ...], constraints: Constraints) -> None:
        self.shape = shape
        self.q = cp.Variable((int(np.prod(shape[:-1])), shape[-1]))
        self.weights = cp.Parameter(self.q.shape)
        objective = cp.Maximize(cp.sum(cp.multiply(self.weights, self.q)))
        self.problem = cp.Problem(objective, constraints(self.q))

    def maximum(self, weights: Floats) -> Floats:
        """The maxima [S, A], for weights [S] or [S, A, S]."""
        return np.asarray((self.maximiser(weights) * weights).sum(axis=-1))

    def maximiser(self, weights: Floats) -> Floats:
        """The q that attains them, [S, A, S]."""
        rows = as_rows(np.broadcast_to(weights, self.shape))
        self.weights.value = rows / (abs(rows).max() or 1) * 2**MAGNIFICATION
        solve(self.problem, cp.HIGHS, HIGHS_OPTIONS)
        return np.asarray(self.q.value).reshape(self.shape)


def solve(
    problem: cp.Problem,
    solver: str,
    options: dict[str, Any],
    accepted: tuple[str, ...] = (cp.OPTIMAL,),
) -> None:
    """The steps of `problem.solve`, without its warnings about the status.

    Silencing those would change the warning filters, which all threads of the host share.
    """
    large = sum(parameter.size for parameter in problem.parameters()) > MAX_COMPILED_PARAMETERS
    try:
        data, chain, inverse = problem.get_problem_data(
            solver, ignore_dpp=large, solver_opts=dict(options)
        )
        answer = chain.solve_via_data(problem, data, solver_opts=dict(options))
        solution = chain.invert(answer, inverse)
    except (cp.SolverError, ValueError) as error:
        raise PlanningError(f"{solver} could not solve a convex program: {error}") from None
    if solution.status not in accepted:
        raise PlanningError(f"a convex program ended with status {solution.status!r}")
    problem.unpack(solution)


def as_rows(table: Floats) -> Floats:
    """[S, A, S] as [S·A, S]."""
    return table.reshape(-1, table.shape[-1])
