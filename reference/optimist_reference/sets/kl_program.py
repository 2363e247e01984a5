"""The maximum over KL balls as a conic program, in units that suit a ball of any size.

A solver resolves about 1e-8, and a ball can be smaller than that. Three steps remove the scale.

1. Entry x of a law in a ball of radius e lies within a few times w = √(e·p̂(1 − p̂)) + e of p̂. So
   the variable is the move m = (q − p̂)/w, and the objective is the gain over the centre.
2. As both laws add up to 1, KL(p̂‖q) = Σ [p̂·log(p̂/q) + q − p̂]. No term is negative, so none
   cancels another, and the sum can be divided by e.
3. With z = q/p̂ − 1 a term is p̂·(z − log(1 + z)) = p̂·∫₀¹ s·z²/(1 + s·z) ds. Where p̂ > 100·e, z is
   too small for an exponential cone. There |z| < 0.15, and Gauss's rule with two nodes gives the
   integral to one part in a million. Each node is a second-order cone.
"""

import cvxpy as cp
import numpy as np
from scipy import sparse, special

from optimist_core.arrays import Flags, Floats
from optimist_reference.sets.program import solve

CLARABEL_OPTIONS = {"tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10, "tol_feas": 1e-10}
QUADRATURE_FROM = 100
NODES, NODE_WEIGHTS = special.roots_sh_jacobi(2, 2, 2)  # for ∫₀¹ s·f(s) ds
POINT_RADIUS = 1e-32
"""A ball this small is its centre, to the last digit."""


class KLProgram:
    """Has one row for each ball. No constraint joins two rows, so each is maximised."""

    def __init__(self, centre: Floats, radius: Floats) -> None:
        radius = np.maximum(radius, POINT_RADIUS)[:, np.newaxis]
        bounded = np.isfinite(radius)
        self.centre = np.where(bounded, centre, 1 / centre.shape[1])
        self.unit = np.broadcast_to(np.minimum(radius, 1), centre.shape)
        self.width = np.minimum(1, np.sqrt(self.unit * self.centre * (1 - self.centre)) + self.unit)
        self.move, self.weights = cp.Variable(centre.shape), cp.Parameter(centre.shape)

        shares = self.width / self.width.max(axis=1, keepdims=True)
        constraints = [cp.sum(cp.multiply(shares, self.move), axis=1) == 0]
        constraints += self._within(radius.ravel())
        objective = cp.Maximize(cp.sum(cp.multiply(self.weights, self.move)))
        self.problem = cp.Problem(objective, constraints)

    def maximum(self, values: Floats) -> Floats:
        """max q·values over each ball. The caller judges the accuracy, whatever Clarabel thinks."""
        slopes, reach = self._slopes(values), self.reach(values)
        self.weights.value = slopes / np.where(reach > 0, reach, 1)[:, np.newaxis]
        solve(
            self.problem,
            cp.CLARABEL,
            CLARABEL_OPTIONS,
            accepted=(cp.OPTIMAL, cp.OPTIMAL_INACCURATE),
        )
        return np.asarray(self.centre @ values + np.vecdot(slopes, self.move.value))

    def reach(self, values: Floats) -> Floats:
        """The scale of each ball's objective: the most that a move of 1 in one entry is worth."""
        return np.asarray(abs(self._slopes(values)).max(axis=1))

    def _slopes(self, values: Floats) -> Floats:
        return np.asarray(self.width * (values - (self.centre @ values)[:, np.newaxis]))

    def _within(self, radius: Floats) -> list[cp.Constraint]:
        bounded = np.isfinite(radius)
        seen = bounded[:, np.newaxis] & (self.centre > 0)
        heavy = seen & (self.centre > QUADRATURE_FROM * self.unit)
        divergence = cp.Constant(np.zeros(len(radius)))
        constraints: list[cp.Constraint] = []
        for entries, terms_of in (
            (~seen, self._linear_terms),
            (seen & ~heavy, self._logarithmic_terms),
            (heavy, self._quadrature_terms),
        ):
            if entries.any():
                terms, cones = terms_of(entries)
                sum_by_ball = sparse.eye_array(len(radius), format="csc")[:, entries.nonzero()[0]]
                divergence, constraints = divergence + sum_by_ball @ terms, constraints + cones
        if bounded.any():
            constraints.append(divergence[bounded] <= np.maximum(radius[bounded], 1))
        return constraints

    def _in_units(self, entries: Flags) -> tuple[Floats, cp.Expression]:
        """p̂ and q, divided by min(e, 1)."""
        p, width = (table[entries] / self.unit[entries] for table in (self.centre, self.width))
        return p, p + cp.multiply(width, self.move[entries])

    def _linear_terms(self, entries: Flags) -> tuple[cp.Expression, list[cp.Constraint]]:
        _, q = self._in_units(entries)
        return q, [q >= 0]

    def _logarithmic_terms(self, entries: Flags) -> tuple[cp.Expression, list[cp.Constraint]]:
        p, q = self._in_units(entries)
        return cp.rel_entr(p, q) + q - p, []

    def _quadrature_terms(self, entries: Flags) -> tuple[cp.Expression, list[cp.Constraint]]:
        p, width, move = self.centre[entries], self.width[entries], self.move[entries]
        z = cp.multiply(width / p, move)
        y = cp.multiply(width / np.sqrt(p * self.unit[entries]), move)  # y² = p̂·z²/e
        ratios = cp.Variable((len(NODES), len(p)))
        cones: list[cp.Constraint] = [  # ratio ≥ y²/(1 + s·z)
            cp.SOC(ratios[i] + (1 + s * z), cp.vstack([2 * y, ratios[i] - (1 + s * z)]))
            for i, s in enumerate(NODES)
        ]
        return NODE_WEIGHTS @ ratios, cones
