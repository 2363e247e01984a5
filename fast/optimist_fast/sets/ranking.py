"""The states in decreasing order of value, in which every inner maximum reads them."""

from typing import NamedTuple

import numpy as np

from optimist_core.arrays import Floats
from optimist_fast.arrays import Indices, buffer, buffer_of, signed
from optimist_fast.compiling import inlined, kernel
from optimist_fast.statistics import Statistics


class Ranking(NamedTuple):
    order: Indices  # the state at each rank
    rank: Indices  # the rank of each state
    values: Floats  # by rank, followed by a 0
    prefix: Floats  # prefix[k] is the sum of the k best values
    place: Indices  # the rank of each successor in `Statistics.seen`, increasing within a pair


def new_ranking(states: int, entries: int) -> Ranking:
    return Ranking(
        buffer_of(np.arange(states), np.uint32),
        buffer(states, np.uint32),
        buffer(states + 1),
        buffer(states + 1),
        buffer(entries, np.uint32),
    )


@inlined
def rank_states(ranking: Ranking, statistics: Statistics, values: Floats, afresh: bool) -> None:
    """Bring the ranking up to date. `afresh` says that successors were seen since the last call."""
    states = len(values)
    in_order, previous = True, np.inf
    for rank in range(states):
        value = values[ranking.order[rank]]
        ranking.values[rank] = value
        in_order &= value <= previous
        previous = value
    if afresh or not in_order:
        _reorder(ranking, statistics)
    total = 0.0
    for rank in range(states):
        total += ranking.values[rank]
        ranking.prefix[rank + 1] = total


@kernel
def _reorder(ranking: Ranking, statistics: Statistics) -> None:
    states = len(ranking.order)
    _sort(ranking.values, ranking.order, 0, states, -1)
    for rank in range(states):
        ranking.rank[ranking.order[rank]] = rank
    for pair in range(len(statistics.visits)):
        first, last = signed(statistics.first[pair]), signed(statistics.last_seen[pair])
        in_order, previous = True, -1
        for slot in range(first, last):
            place = signed(ranking.rank[statistics.successor[statistics.seen[slot]]])
            ranking.place[slot] = place
            in_order &= place > previous
            previous = place
        if not in_order:
            _sort(ranking.place, statistics.seen, first, last, 1)


@inlined
def _sort(keys: Floats | Indices, items: Indices, first: int, last: int, direction: int) -> None:
    """Shell sort: in place, and quick on the nearly sorted order that the last sweep left."""
    gap = 1
    while 9 * gap + 4 < last - first:
        gap = 3 * gap + 1
    while gap > 0:
        for start in range(first + gap, last):
            key, item, hole = keys[start], items[start], start
            while hole - gap >= first and direction * keys[hole - gap] > direction * key:
                keys[hole], items[hole] = keys[hole - gap], items[hole - gap]
                hole -= gap
            keys[hole], items[hole] = key, item
        gap //= 3
