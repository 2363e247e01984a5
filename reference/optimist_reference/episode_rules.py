"""The two rules that can take the place of the doubling rule in `loop`.

A pair has v visits in this episode, and had N before it. The episode started at t_k.
"""

from math import ceil, log, sqrt

import numpy as np

from optimist_core.arrays import Integers
from optimist_core.rounding import WEIGHT_MARGIN, WHOLE_SUM
from optimist_core.task import Task


def vm_continues(v: int, N: int, growth: float, t_k: int) -> bool:
    """Boone and Gaujal (2025), equation VM: stop once N + v > (1 + f(t_k))·max(1, N).

    With growth = 1, f is that of their experiments.
    """
    f = growth * sqrt(log(t_k) / t_k)
    return N + v - max(1, N) <= f * max(1, N)


def sum_continues(v: Integers, N: Integers, growth: float, task: Task) -> bool:
    """Stop once Σ v/max(1, growth·N) ≥ 1, over all pairs. Pairs that pool samples count once.

    The sum is taken in integers, as `optimist_core.rounding` defines.
    """
    _, one_of_each = np.unique(task.colouring_or_trivial.colours[task.available], return_index=True)
    plays, visits = (counts[task.available][one_of_each].tolist() for counts in (v, N))
    weights = [ceil(min(1, 1 / max(1, growth * n) * WEIGHT_MARGIN) * WHOLE_SUM) for n in visits]
    return bool(sum(play * weight for play, weight in zip(plays, weights, strict=True)) < WHOLE_SUM)
