"""KL balls: the laws q with KL(p̂‖q) = Σ p̂·log(p̂/q) ≤ radius(s, a).

The maximum of q·u over a ball is a conic program, and by duality it is also

    min over ν ≥ max u of    ν − exp(−radius)·Π (ν − u(x))^p̂(x).

A conic solver has too few digits to settle ties between actions. So the digits come from the dual,
and in every sweep cvxpy must confirm them for every ball, by solving the program itself.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from optimist_core.arrays import Floats
from optimist_core.errors import PlanningError
from optimist_reference.sets.kl_program import KLProgram
from optimist_reference.sets.program import as_rows

WHOLE_SIMPLEX = np.inf
CONIC_TOLERANCE = 1e-5
"""As a share of a ball's reach, which shrinks with the ball and is at most the values' span."""
ROUNDING = 1e-14
"""As a share of the largest value."""


@dataclass(frozen=True, eq=False)
class KLBalls:
    centre: Floats  # [S, A, S]
    radius: Floats  # [S, A]

    def maximum(self, values: Floats) -> Floats:
        """max q·values over each pair's ball, [S, A]."""
        maxima = dual_maximum(self.centre, self.radius, values)
        try:
            _confirm(maxima.ravel(), self._program, values)
        except PlanningError:
            # Clarabel can stall on many balls at once, so solve each alone before giving up.
            for pair in np.ndindex(maxima.shape):
                alone = KLProgram(self.centre[pair][np.newaxis], self.radius[pair][np.newaxis])
                _confirm(maxima[pair], alone, values)
        return maxima

    def maximiser(self, values: Floats) -> Floats:
        """q is proportional to p̂/(ν − u) at the dual's solution, and a best state has the rest."""
        gaps, x, excess = _solve_dual(self.centre, self.radius, values)
        law = (1 + excess[..., None]) * self.centre * x[..., None] / (x[..., None] + gaps)
        law[..., values.argmax()] += np.maximum(0, 1 - law.sum(axis=-1))
        return np.asarray(law)

    @cached_property
    def _program(self) -> KLProgram:
        return KLProgram(as_rows(self.centre), self.radius.ravel())


def _confirm(maxima: Floats, program: KLProgram, values: Floats) -> None:
    above_least = values - values.min()
    error = abs(values.min() + program.maximum(above_least) - maxima)
    allowed = CONIC_TOLERANCE * program.reach(above_least) + ROUNDING * abs(values).max()
    if (wrong := ~(error <= allowed)).any():
        raise PlanningError(f"a KL maximum and its dual differ by {error[wrong].max():.3g}")


def dual_maximum(centre: Floats, radius: Floats, values: Floats) -> Floats:
    """The least value of the dual."""
    best, span = values.max(), np.ptp(values) or 1
    _, x, excess = _solve_dual(centre, radius, values)
    return np.asarray(np.minimum(best, best - span * x * excess))


def _solve_dual(centre: Floats, radius: Floats, values: Floats) -> tuple[Floats, Floats, Floats]:
    """Bisect on the slope of the dual, which is convex in ν = max u + x·span(u)."""
    gaps = (values.max() - values) / (np.ptp(values) or 1)

    def excess(x: Floats) -> Floats:
        """exp(−radius)·Π (1 + gap/x)^p̂ − 1, written so that a tiny radius is not lost."""
        return np.asarray(np.expm1(np.vecdot(centre, np.log1p(gaps / x[..., None])) - radius))

    low, high = np.full(radius.shape, 1e-16), np.full(radius.shape, 1e16)
    for _ in range(40):
        x = np.sqrt(low * high)
        weights = centre / (x[..., None] + gaps)
        rising = np.vecdot(weights, gaps) > excess(x) * x * weights.sum(axis=-1)
        low, high = np.where(rising, low, x), np.where(rising, x, high)
    return gaps, high, excess(high)
