"""L1 balls: the laws q with ‖q − p̂(·|s, a)‖₁ ≤ d(s, a).

This is condition 1 in section 3.1.1 of Jaksch, Ortner and Auer (2010). Section 3.1.2 notes that
the inner maximum over it is a linear program, and figure 2 solves that by sorting. Here a solver
gets the program itself, so that it can check the fast twin, which sorts.
"""

from dataclasses import dataclass
from functools import cached_property

import cvxpy as cp

from optimist_core.arrays import Floats
from optimist_reference.sets.program import LinearProgram, as_rows

WHOLE_SIMPLEX = 2.0
"""No two laws are further apart."""


@dataclass(frozen=True, eq=False)
class L1Balls:
    """One ball for each pair."""

    centre: Floats  # p̂, [S, A, S]
    radius: Floats  # d, [S, A]

    def constraints(self, q: cp.Expression) -> list[cp.Constraint]:
        """Each row of q [S·A, S] is a law, and lies in its pair's ball."""
        distance = cp.sum(cp.abs(q - as_rows(self.centre)), axis=1)
        return [q >= 0, cp.sum(q, axis=1) == 1, distance <= self.radius.ravel()]

    def maximum(self, values: Floats) -> Floats:
        """max q·values subject to `constraints`, [S, A]."""
        return self._program.maximum(values)

    def maximiser(self, values: Floats) -> Floats:
        """A q that attains it, [S, A, S]."""
        return self._program.maximiser(values)

    @cached_property
    def _program(self) -> LinearProgram:
        return LinearProgram(self.centre.shape, self.constraints)
