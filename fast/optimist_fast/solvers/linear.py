"""Linear equations of a Markov chain, refined until only rounding is left in each of them."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from optimist_core.arrays import Flags, Floats, Integers
from optimist_core.errors import PlanningError
from optimist_fast.solvers.inverses import Inverse, System, inverses
from optimist_fast.solvers.moves import Moves, Values

ROUNDING = 2.0**-49
"""The residual at which an equation counts as met, relative to the size of its terms."""

REFINEMENTS = 12

Result = TypeVar("Result")


class IllConditioned(PlanningError):
    def __init__(self) -> None:
        super().__init__(
            "the fast solver should settle within rounding error, but this model mixes too slowly "
            "for floats, and is too large and well connected to solve with more digits"
        )


class Equations:
    """Solves a `System`, moving on to a more robust inverse whenever one does not converge."""

    def __init__(
        self, chain: Moves, inside: Flags, group: Integers | None = None, leak: float = 0.0
    ) -> None:
        group = np.full(chain.states, -1) if group is None else group
        self.system = System(chain, inside, group, leak)
        self._untried = inverses(self.system)
        self._inverse: Inverse | None = next(self._untried)

    def solve(self, right: Floats, start: Values, floor: float) -> tuple[Values, Values]:
        """Find c and u. Terms smaller than `floor` need not be met to full relative precision."""
        return self._attempt(lambda inverse: self._refine(inverse, right, start, floor))

    def balance(self, arriving: Floats) -> Floats:
        """The transposed equations: the mass [S] that sends out what it gets from moves inside.

        Outside the groups, it gets `arriving` as well. A group holds the sum of its `arriving`.
        """
        return self._attempt(lambda inverse: self._refine_mass(inverse, arriving))

    def _attempt(self, refine: Callable[[Inverse], Result | None]) -> Result:
        with np.errstate(all="ignore"):
            while self._inverse is not None:
                if (result := refine(self._inverse)) is not None:
                    return result
                self._inverse = next(self._untried, None)
        raise IllConditioned

    def _refine(
        self, inverse: Inverse, right: Floats, values: Values, floor: float
    ) -> tuple[Values, Values] | None:
        chain, inside, group, leak = self.system
        constant = Values.of(np.zeros(chain.states))
        coarsest = 4 * np.abs(right).max() or np.inf
        for _ in range(REFINEMENTS):
            drift, size = chain.drift(values)
            excess, leaked = right - constant.high - constant.low, leak * values.high
            residual = np.where(inside, excess - leaked + drift, 0)
            if not np.isfinite(residual).all():
                break
            # `Values` are no finer than this. The cap keeps huge ones from blurring the gain.
            grain = np.minimum(ROUNDING * np.abs(values.high) * chain.leaving, coarsest)
            allowed = ROUNDING * (floor + grain + np.abs(excess) + np.abs(leaked) + size)
            if (np.abs(residual) <= allowed).all():
                return constant, values
            # Correcting the rounding of large terms would swamp the equations of small ones.
            step = inverse.apply(np.where(np.abs(residual) > allowed / 4, residual, 0), False)
            constant = constant.plus(np.append(step[inverse.anchors], 0)[group])
            step[inverse.anchors] = 0
            values = values.plus(np.where(inside, step, 0))
        return None

    def _refine_mass(self, inverse: Inverse, arriving: Floats) -> Floats | None:
        chain, inside, group, _ = self.system
        mass, grouped = np.zeros(chain.states), group >= 0
        for _ in range(REFINEMENTS):
            residual = np.where(inside, chain.net_inflow(mass, np.where(grouped, 0, arriving)), 0)
            residual[inverse.anchors] = np.bincount(group[grouped], (arriving - mass)[grouped])
            step = np.where(inside, inverse.apply(residual, True), 0)
            mass += step
            if (np.abs(step) <= 1e-13 * mass + 1e-18).all() and np.isfinite(mass).all():
                return np.maximum(mass, 0)
        return None
