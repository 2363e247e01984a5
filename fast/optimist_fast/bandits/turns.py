"""What the loop asks of a bandit rule. A rule is a NamedTuple that implements `choose`."""

from typing import Any, NamedTuple

from numpy.random import Generator

from optimist_core.arrays import Floats
from optimist_fast.compiling import generic

FOR_EVER = 2**62


class Arms(NamedTuple):
    pulls: Floats  # whole numbers, in the type that the formulas need
    totals: Floats  # of the rewards, on the scale [0, 1]


class Turn(NamedTuple):
    """Pull `arm` once, and again while the rule `stays`, but not after step `last`."""

    arm: int
    last: int
    level: float  # an index rule stays while the arm's index at this level exceeds `bar`
    bar: float


@generic
def choose(rule: Any, arms: Arms, previous: int, time: int, rng: Generator) -> Turn:
    """The turn that starts at step `time`. The loop may have cut short that of arm `previous`."""
    raise NotImplementedError


@generic
def stays(rule: Any, turn: Turn, reward: float, total: float, pulls: float, rng: Generator) -> bool:
    """Called after every pull, with the arm's new counts. False is always safe."""
    return True
