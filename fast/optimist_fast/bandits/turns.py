"""What the loop asks of a bandit rule. A rule is a NamedTuple that implements both kernels."""

from typing import Any, NamedTuple

import numpy as np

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
    level: float  # this and the next are the rule's notes to `stays`
    bar: float


@generic
def choose(rule: Any, arms: Arms, previous: int, time: int, rng: np.random.Generator) -> Turn:
    """The turn that starts at step `time`. The loop may have cut short that of arm `previous`."""
    raise NotImplementedError


@generic
def stays(
    rule: Any, turn: Turn, reward: float, total: float, pulls: float, rng: np.random.Generator
) -> bool:
    """Called after every pull, with the arm's new counts. False is always safe."""
    raise NotImplementedError
