"""Probabilities summed over all sample paths of a law with a few outcomes."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from optimist_core.arrays import Flags, Floats, Integers
from optimist_fast.compiling import entry

NEGLIGIBLE = 1e-100
"""A count less likely than this is taken as a miss, which adds less than 1e-94 up to n = 1e5."""


def ever_outside(p: float, least: ArrayLike, most: ArrayLike) -> float:
    """P(for some n, the successes in n trials are not in [least[n − 1], most[n − 1]])."""
    low, high = np.array(least, dtype=np.float64), np.array(most, dtype=np.float64)
    return _sum_misses(float(p), low, high, np.zeros(len(low) + 1))


@entry
def _sum_misses(p: float, least: Floats, most: Floats, alive: Floats) -> float:
    alive[0], first, last, missed = 1.0, 0, 0, 0.0  # alive[k]: k successes and no miss so far
    for step in range(len(least)):
        last, before = last + 1, 0.0
        for k in range(first, last + 1):
            before, alive[k] = alive[k], (1 - p) * alive[k] + p * before
        while first <= last and (first < least[step] or alive[first] < NEGLIGIBLE):
            missed, first = missed + alive[first], first + 1
        while first <= last and (last > most[step] or alive[last] < NEGLIGIBLE):
            missed, alive[last] = missed + alive[last], 0.0
            last -= 1
        if first > last:
            return 1.0
    return missed


def ever_rejected(
    law: Sequence[float], accepts: Callable[[Integers], Flags], samples: int
) -> float:
    """P(for some n ≤ samples, the counts after n draws are not accepted).

    `accepts` judges rows of counts, [rows, len(law)], which all have the same sum n.
    """
    stride = (samples + 1) ** np.arange(len(law))  # a row of counts as the digits of one integer
    codes, alive, missed = np.zeros(1, dtype=np.int64), np.ones(1), 0.0
    for _ in range(samples):
        codes, merged = np.unique(np.add.outer(stride, codes).ravel(), return_inverse=True)
        alive = np.asarray(np.bincount(merged, np.outer(law, alive).ravel()), dtype=np.float64)
        kept = accepts(codes[:, np.newaxis] // stride % (samples + 1))
        missed += alive[~kept].sum()
        kept &= alive > 0
        codes, alive = codes[kept], alive[kept]
        if len(codes) == 0:
            break
    return float(missed)
