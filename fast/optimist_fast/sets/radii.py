"""L1 balls and reward intervals whose radii are scale·(slack + √(weight·(offset + growth)/n))."""

import math
from typing import NamedTuple

from optimist_fast.compiling import implements
from optimist_fast.sets.l1 import L1Balls, set_ball
from optimist_fast.sets.plausible import fit_pair
from optimist_fast.statistics import Statistics


class Radii(NamedTuple):
    depends_on_time: bool
    """The growth is log t if so. Otherwise it is log √(n + 1), and the weights gain 1 + 1/n."""
    reward_weight: float
    reward_offset: float
    l1_weight: float
    l1_offset: float
    slack: float = 0.0
    scale: float = 1.0


@implements(fit_pair, Radii)
def _fit_pair(radii: Radii, balls: L1Balls, statistics: Statistics, pair: int, time: int) -> float:
    n = float(statistics.visits[pair])
    if radii.depends_on_time:
        growth, rate = math.log(time), 1 / n
    else:
        growth, rate = 0.5 * math.log(n + 1), (n + 1) / (n * n)
    l1_radius = math.sqrt(radii.l1_weight * (radii.l1_offset + growth) * rate)
    set_ball(balls, statistics, pair, radii.scale * (radii.slack + l1_radius))
    reward_radius = math.sqrt(radii.reward_weight * (radii.reward_offset + growth) * rate)
    return radii.scale * (radii.slack + reward_radius)
