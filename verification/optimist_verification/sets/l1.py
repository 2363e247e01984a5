"""L1 balls."""

from optimist_core.arrays import Floats
from optimist_fast.compiling import implements
from optimist_fast.sets.l1 import L1Balls
from optimist_fast.statistics import Statistics
from optimist_reference.sets import l1
from optimist_verification.sets.protocol import contains, dense, spread


@dense.register
def _dense(balls: L1Balls, statistics: Statistics, states: int) -> l1.L1Balls:
    centre = spread(balls.centre, (statistics.visits == 0) / states, statistics, states)
    return l1.L1Balls(centre, balls.radius.reshape(states, -1).copy())


@implements(contains, L1Balls)
def _contains(balls: L1Balls, statistics: Statistics, probability: Floats, pair: int) -> bool:
    distance = 0.0
    for entry in range(statistics.first[pair], statistics.first[pair + 1]):
        distance += abs(probability[entry] - balls.centre[entry])
    return bool(distance <= balls.radius[pair])
