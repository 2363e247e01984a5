"""The option `scale`, for an interval that is given by its ends and has no radius."""

import numpy as np
from numpy.typing import ArrayLike

from optimist_core.arrays import Floats


def stretched(ends: ArrayLike, estimate: float | Floats, scale: float) -> Floats:
    """Each end at `scale` times its distance from the estimate, but within [0, 1]."""
    return np.asarray(np.clip(scale * np.asarray(ends) + (1 - scale) * estimate, 0, 1))
