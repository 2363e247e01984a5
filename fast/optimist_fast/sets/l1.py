"""L1 balls around the empirical laws."""

from typing import NamedTuple

import numpy as np

from optimist_core.arrays import Floats
from optimist_fast.arrays import buffer, buffer_of, signed
from optimist_fast.compiling import implements, inlined
from optimist_fast.sets.plausible import add_maximiser, inner_maximum
from optimist_fast.sets.ranking import Ranking
from optimist_fast.statistics import Layout, Statistics, write_law


class L1Balls(NamedTuple):
    centre: Floats  # [entries]
    radius: Floats  # [pairs]


def whole_balls(layout: Layout) -> L1Balls:
    return L1Balls(buffer(len(layout.successor)), buffer_of(np.full(len(layout.first) - 1, 2)))


@inlined
def set_ball(balls: L1Balls, statistics: Statistics, pair: int, radius: float) -> None:
    balls.radius[pair] = radius
    write_law(statistics, pair, balls.centre)


@implements(inner_maximum, L1Balls)
@inlined
def l1_maximum(balls: L1Balls, statistics: Statistics, ranking: Ranking, pair: int) -> float:
    """Keep the best 1 − radius/2 of the empirical mass, and move the rest to the best state."""
    best = ranking.values[0]
    to_keep = 1 - balls.radius[pair] / 2
    if to_keep <= 0:
        return float(best)
    value = (1 - to_keep) * best
    for slot in range(statistics.first[pair], statistics.last_seen[pair]):
        mass, next_value = balls.centre[statistics.seen[slot]], ranking.values[ranking.place[slot]]
        if mass >= to_keep:
            value += to_keep * next_value
            break
        value += mass * next_value
        to_keep -= mass
    return float(value)


@implements(add_maximiser, L1Balls)
def _add_maximiser(
    balls: L1Balls, statistics: Statistics, ranking: Ranking, pair: int, law: Floats
) -> None:
    moved = min(1.0, balls.radius[pair] / 2)
    law[ranking.order[0]] += moved
    for slot in range(
        signed(statistics.last_seen[pair]) - 1, signed(statistics.first[pair]) - 1, -1
    ):
        entry = statistics.seen[slot]
        taken = min(moved, balls.centre[entry])
        law[statistics.successor[entry]] += balls.centre[entry] - taken
        moved -= taken
