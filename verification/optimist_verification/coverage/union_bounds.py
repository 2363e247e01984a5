"""Terms for what the manual's sets cost in probability, by the tail bounds in docs/tail-bounds.md.

No constant is read from a learner: the claims check separately that its sets are the manual's.
Each cost covers one pair at all times. Arb is used for its range: 2^S overflows a float.
"""

from typing import Literal, NamedTuple

import numpy as np
from flint import arb

from optimist_core.task import Task

Part = Literal["reward", "transition"]


class Cost(NamedTuple):
    reward: arb
    transition: arb


def colours(task: Task) -> int:
    """How many pairs have sets of their own."""
    return len(np.unique(task.colouring_or_trivial.colours[task.available]))


def power_sum(power: float, scale: arb, first: int) -> arb:
    """Σ (scale·t)^−power over t ≥ first."""
    return scale ** arb(-power) * arb(power).zeta(first)


def growing_l1_cost(support: int, reward: tuple[float, arb], l1: tuple[float, arb]) -> Cost:
    """Each radius is √(weight·log(scale·t)/n), and is given as its weight and scale."""
    of_laws = (arb(2) ** support - 2) * power_sum(l1[0] / 2, l1[1], 2)
    return Cost(2 * power_sum(2 * reward[0], reward[1], 2), of_laws)
