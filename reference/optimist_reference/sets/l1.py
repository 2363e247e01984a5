"""L1 balls: the laws q with ‖q − p̂(·|s, a)‖₁ ≤ radius(s, a)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cvxpy as cp
import numpy as np

from optimist_core.arrays import Floats
from optimist_reference.sets.plausible import WHOLE_RANGE, PlausibleModels
from optimist_reference.sets.program import LinearProgram, as_rows
from optimist_reference.statistics import Statistics

WHOLE_SIMPLEX = 2.0


@dataclass(frozen=True, eq=False)
class L1Balls:
    centre: Floats  # [S, A, S]
    radius: Floats  # [S, A]

    def constraints(self, q: cp.Expression) -> list[cp.Constraint]:
        distance = cp.sum(cp.abs(q - as_rows(self.centre)), axis=1)
        return [q >= 0, cp.sum(q, axis=1) == 1, distance <= self.radius.ravel()]

    def maximum(self, values: Floats) -> Floats:
        """max q·values over each pair's ball, [S, A]."""
        return self._program.maximum(values)

    @cached_property
    def _program(self) -> LinearProgram:
        return LinearProgram(self.centre.shape, self.constraints)


def balls_around(
    statistics: Statistics, radii: Callable[[int], tuple[float, float]]
) -> PlausibleModels[L1Balls]:
    """`radii` gives the reward radius and the L1 radius of a pair with n ≥ 1 visits."""
    visits = statistics.visits
    reward_radius, radius = np.full(visits.shape, WHOLE_RANGE), np.full(visits.shape, WHOLE_SIMPLEX)
    for s, a in np.argwhere(visits):
        reward_radius[s, a], radius[s, a] = radii(int(visits[s, a]))
    balls = L1Balls(statistics.transitions, radius)
    return PlausibleModels(statistics.reward_mean, reward_radius, balls)
