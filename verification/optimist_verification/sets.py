"""The questions that each kind of set answers. `sets` is always the fast twin's form."""

import math
from functools import singledispatch
from typing import Any

import numpy as np

from optimist_core.arrays import Floats
from optimist_fast.compiling import generic, implements
from optimist_fast.sets.box import Boxes
from optimist_fast.sets.kl import KLBalls
from optimist_fast.sets.l1 import L1Balls
from optimist_fast.statistics import Statistics
from optimist_reference.sets import box, kl, l1


@singledispatch
def dense(sets: object, statistics: Statistics, states: int) -> Any:
    """A copy of the sets in the reference's form."""
    raise NotImplementedError(type(sets))


@generic
def contains(sets: Any, statistics: Statistics, probability: Floats, pair: int) -> bool:
    """Whether the pair's set holds the law with this probability for each entry."""
    raise NotImplementedError


def spread(of_seen: Floats, of_unseen: Floats, statistics: Statistics, states: int) -> Floats:
    """[S, A, S], from one number per entry and one per pair."""
    table = np.repeat(of_unseen[:, np.newaxis], states, axis=1)
    pair = np.repeat(np.arange(len(table)), np.diff(statistics.first))
    seen = statistics.samples > 0
    table[pair[seen], statistics.successor[seen]] = of_seen[seen]
    return table.reshape(states, -1, states)


@dense.register
def _dense_boxes(boxes: Boxes, statistics: Statistics, states: int) -> box.Boxes:
    return box.Boxes(
        spread(boxes.low, np.zeros_like(boxes.unseen_high), statistics, states),
        spread(boxes.high, boxes.unseen_high, statistics, states),
    )


@implements(contains, Boxes)
def _in_boxes(boxes: Boxes, statistics: Statistics, probability: Floats, pair: int) -> bool:
    for entry in range(statistics.first[pair], statistics.first[pair + 1]):
        high = boxes.high[entry] if statistics.samples[entry] > 0 else boxes.unseen_high[pair]
        if not boxes.low[entry] <= min(1.0, probability[entry]) <= high:
            return False
    return True


@dense.register
def _dense_balls(balls: KLBalls | L1Balls, statistics: Statistics, states: int) -> Any:
    centre = spread(balls.centre, (statistics.visits == 0) / states, statistics, states)
    kind = kl.KLBalls if isinstance(balls, KLBalls) else l1.L1Balls
    return kind(centre, balls.radius.reshape(states, -1).copy())


@implements(contains, KLBalls)
def _in_kl(balls: KLBalls, statistics: Statistics, probability: Floats, pair: int) -> bool:
    divergence = 0.0
    for entry in range(statistics.first[pair], statistics.first[pair + 1]):
        if statistics.samples[entry] > 0:
            divergence += balls.centre[entry] * math.log(balls.centre[entry] / probability[entry])
    return bool(divergence <= balls.radius[pair])


@implements(contains, L1Balls)
def _in_l1(balls: L1Balls, statistics: Statistics, probability: Floats, pair: int) -> bool:
    distance = 0.0
    for entry in range(statistics.first[pair], statistics.first[pair + 1]):
        distance += abs(probability[entry] - balls.centre[entry])
    return bool(distance <= balls.radius[pair])
