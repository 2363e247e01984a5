"""Probabilities summed over all sample paths of a law with a few outcomes."""

from collections.abc import Callable, Sequence

import numpy as np

from optimist_core.arrays import Flags, Integers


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
