"""Boxes: the laws q with low(s, a, x) ≤ q(x) ≤ high(s, a, x) for every next state x.

This is the set in equation 1 of Bourel, Maillard and Talebi (2020), and in equation 2 of Fruit,
Pirotta and Lazaric (2019).
"""

from dataclasses import dataclass
from functools import cached_property

import cvxpy as cp

from optimist_core.arrays import Floats
from optimist_reference.sets.program import LinearProgram, as_rows


@dataclass(frozen=True, eq=False)
class Boxes:
    """One box for each pair."""

    low: Floats  # [S, A, S]
    high: Floats  # [S, A, S]

    def constraints(self, q: cp.Expression) -> list[cp.Constraint]:
        """Each row of q [S·A, S] is a law, and lies in its pair's box."""
        return [q >= as_rows(self.low), q <= as_rows(self.high), cp.sum(q, axis=1) == 1]

    def maximum(self, values: Floats) -> Floats:
        """max q·values subject to `constraints`, [S, A]."""
        return self._program.maximum(values)

    def maximiser(self, values: Floats) -> Floats:
        """A q that attains it, [S, A, S]."""
        return self._program.maximiser(values)

    @cached_property
    def _program(self) -> LinearProgram:
        return LinearProgram(self.low.shape, self.constraints)
