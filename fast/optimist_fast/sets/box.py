"""Boxes: an interval for each successor seen, and one interval [0, high] for all the others."""

from typing import NamedTuple

import numpy as np

from optimist_core.arrays import Floats
from optimist_fast.arrays import buffer, buffer_of, signed
from optimist_fast.compiling import implements, inlined
from optimist_fast.sets.plausible import add_maximiser, inner_maximum
from optimist_fast.sets.ranking import Ranking
from optimist_fast.statistics import Layout, Statistics


class Boxes(NamedTuple):
    low: Floats  # [entries]
    high: Floats  # [entries]
    unseen_high: Floats  # [pairs]


def whole_boxes(layout: Layout) -> Boxes:
    entries = len(layout.successor)
    return Boxes(buffer(entries), buffer(entries), buffer_of(np.ones(len(layout.first) - 1)))


@implements(inner_maximum, Boxes)
@inlined
def box_maximum(boxes: Boxes, statistics: Statistics, ranking: Ranking, pair: int) -> float:
    return fill(boxes, statistics, ranking, pair, len(ranking.order))


@inlined
def fill(boxes: Boxes, statistics: Statistics, ranking: Ranking, pair: int, extras: int) -> float:
    """Start from the lower ends and add the remaining mass, best states first.

    Only the `extras` best unseen states take part; mass that fits nowhere is left out. The
    unseen states between two seen ones are filled at once, from the prefix sums.
    """
    first, last = statistics.first[pair], statistics.last_seen[pair]
    value, spare = 0, 1
    for slot in range(first, last):
        low = boxes.low[statistics.seen[slot]]
        value += low * ranking.values[ranking.place[slot]]
        spare -= low
    cap = boxes.unseen_high[pair]
    rank, stop = 0, len(ranking.order)
    for slot in range(first, last):
        place = signed(ranking.place[slot])
        run = min(place - rank, extras)
        if run * cap >= spare:
            stop = place
            break
        value += cap * (ranking.prefix[rank + run] - ranking.prefix[rank])
        spare -= run * cap
        extras -= run
        entry = statistics.seen[slot]
        room = boxes.high[entry] - boxes.low[entry]
        if room >= spare:
            return float(value + spare * ranking.values[place])
        value += room * ranking.values[place]
        spare -= room
        rank = place + 1
    run = min(stop - rank, extras)
    if run * cap > spare:
        run = int(spare / cap)
        value += (spare - run * cap) * ranking.values[rank + run]
    return float(value + cap * (ranking.prefix[rank + run] - ranking.prefix[rank]))


@implements(add_maximiser, Boxes)
def _add_maximiser(
    boxes: Boxes, statistics: Statistics, ranking: Ranking, pair: int, law: Floats
) -> None:
    slot, last, spare = signed(statistics.first[pair]), signed(statistics.last_seen[pair]), 1.0
    for seen in range(slot, last):
        spare -= boxes.low[statistics.seen[seen]]
    for rank in range(len(law)):
        low, high = 0.0, boxes.unseen_high[pair]
        if slot < last and ranking.place[slot] == rank:
            low, high = boxes.low[statistics.seen[slot]], boxes.high[statistics.seen[slot]]
            slot += 1
        added = min(spare, high - low)
        law[ranking.order[rank]] += low + added
        spare -= added
