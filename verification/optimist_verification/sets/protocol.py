"""The questions that each kind of set answers. `sets` is always the fast twin's form."""

from functools import singledispatch
from typing import Any

import numpy as np

from optimist_core.arrays import Floats
from optimist_fast.compiling import generic
from optimist_fast.statistics import Statistics


@singledispatch
def dense(sets: object, statistics: Statistics, states: int) -> Any:
    """A copy of the sets in the reference's form."""
    raise NotImplementedError(type(sets))


@singledispatch
def solver_noise(sets: object) -> float:
    """How far the twins' inner maxima may differ, per state and per unit of the values' span."""
    return 1e-12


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
