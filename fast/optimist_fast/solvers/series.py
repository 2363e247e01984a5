"""Gain and bias from their definitions, g = lim Pᵏr and h = Σ (Pᵏr − g), if that is quick.

Every state's gain lies between the least and the greatest entry of Pᵏr, and Pᵏr − g is the
residual of the first k terms. So once Pᵏr is flat, the classes of the chain do not matter.
"""

import numpy as np

from optimist_core.arrays import Floats
from optimist_fast.solvers.linear import ROUNDING
from optimist_fast.solvers.moves import Matrix, Values

FLAT = ROUNDING / 32
"""Finer than an equation's residual, as every term adds the error of g to h."""

TERMS_PER_ROUND = 6
SLOWEST_DECAY = 0.8
"""If a round leaves more than this share of the spread, solving equations is quicker."""


def gain_and_bias(matrix: Matrix, reward: Floats, floor: float) -> tuple[Values, Values] | None:
    """None unless the terms soon get too small to show beside `floor`."""
    term, total, spread = reward, Values.of(np.zeros_like(reward)), np.inf
    gain, offset, terms = 0.0, 0.0, 0
    while True:
        low, high = term.min(), term.max()
        if not high - low <= SLOWEST_DECAY * spread:
            return None
        # Moving a term's level into the gain lets its rounding shrink with it. The earlier terms
        # were summed with that much too little taken off.
        spread, level = high - low, (low + high) / 2
        term, gain, offset = term - level, gain + level, offset + terms * level
        if spread <= FLAT * floor:
            return Values.of(np.full_like(reward, gain)), total.plus(np.full_like(reward, -offset))
        part = np.zeros_like(reward)
        for _ in range(TERMS_PER_ROUND):
            part += term
            term = matrix @ term
        total, terms = total.plus(part), terms + TERMS_PER_ROUND
