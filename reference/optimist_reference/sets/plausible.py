"""The set of plausible models: for each pair, an interval of mean rewards and a set of laws."""

from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from optimist_core.arrays import Floats

WHOLE_RANGE = 1.0


class TransitionSets(Protocol):
    def maximum(self, values: Floats) -> Floats:
        """max q·values over each pair's set, [S, A]."""


Sets = TypeVar("Sets", bound=TransitionSets, covariant=True)


@dataclass(frozen=True, eq=False)
class PlausibleModels(Generic[Sets]):
    reward_centre: Floats  # [S, A]
    reward_radius: Floats  # [S, A]
    transitions: Sets
    reward_cap: float = 1

    @property
    def optimistic_rewards(self) -> Floats:
        return np.minimum(self.reward_cap, self.reward_centre + self.reward_radius)
