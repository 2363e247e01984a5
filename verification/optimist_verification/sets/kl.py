"""KL balls."""

import math

from optimist_core.arrays import Floats
from optimist_fast.compiling import implements
from optimist_fast.sets.kl import KLBalls
from optimist_fast.statistics import Statistics
from optimist_reference.sets import kl
from optimist_verification.sets.protocol import contains, dense, spread


@dense.register
def _dense(balls: KLBalls, statistics: Statistics, states: int) -> kl.KLBalls:
    centre = spread(balls.centre, (statistics.visits == 0) / states, statistics, states)
    return kl.KLBalls(centre, balls.radius.reshape(states, -1).copy())


@implements(contains, KLBalls)
def _contains(balls: KLBalls, statistics: Statistics, probability: Floats, pair: int) -> bool:
    divergence = 0.0
    for entry in range(statistics.first[pair], statistics.first[pair + 1]):
        if statistics.samples[entry] > 0:
            divergence += balls.centre[entry] * math.log(balls.centre[entry] / probability[entry])
    return bool(divergence <= balls.radius[pair])
