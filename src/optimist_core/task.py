"""What a learner is told before its first step."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from optimist_core.arrays import Flags, Floats
from optimist_core.colouring import Colouring


class PlanningRules(NamedTuple):
    """The choices that the papers leave open. docs/ucrl.md gives the reasons."""

    damp_after: int = 1_000  # sweeps before the aperiodicity transform applies
    damping: float = 0.9  # its coefficient α
    noss_guard: float = 2.0**-30  # NOSS takes a smaller difference for none
    hand_over_after: int = 10_000  # sweeps before plain EVI takes over from EVI-NOSS
    max_sweeps: int = 10_000_000  # sweeps before planning fails


@dataclass(frozen=True, eq=False)
class Task:
    available: Flags
    """The actions that may be played, [S, A]."""
    reward_range: tuple[float, float]
    delta: float
    horizon: int
    mean_rewards: Floats | None = None
    """[S, A], only for a learner that knows its rewards."""
    rules: PlanningRules = field(default_factory=PlanningRules)
    colouring: Colouring | None = None
    holder: tuple[float, float] = (0, 1)
    """The Hölder constant and exponent, if the states are the cells of a continuous model."""

    @property
    def colouring_or_trivial(self) -> Colouring:
        """The colouring, or else one that gives each pair a colour of its own."""
        return self.colouring or Colouring(np.arange(self.available.size).reshape(self.states, -1))

    @property
    def states(self) -> int:
        return int(self.available.shape[0])

    @property
    def actions(self) -> int:
        return int(self.available.shape[1])
