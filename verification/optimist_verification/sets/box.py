"""Boxes."""

import numpy as np

from optimist_core.arrays import Floats
from optimist_fast.compiling import implements
from optimist_fast.sets.box import Boxes
from optimist_fast.statistics import Statistics
from optimist_reference.sets import box
from optimist_verification.sets.protocol import contains, dense, spread


@dense.register
def _dense(boxes: Boxes, statistics: Statistics, states: int) -> box.Boxes:
    return box.Boxes(
        spread(boxes.low, np.zeros_like(boxes.unseen_high), statistics, states),
        spread(boxes.high, boxes.unseen_high, statistics, states),
    )


@implements(contains, Boxes)
def _contains(boxes: Boxes, statistics: Statistics, probability: Floats, pair: int) -> bool:
    for entry in range(statistics.first[pair], statistics.first[pair + 1]):
        high = boxes.high[entry] if statistics.samples[entry] > 0 else boxes.unseen_high[pair]
        if not boxes.low[entry] <= min(1.0, probability[entry]) <= high:
            return False
    return True
