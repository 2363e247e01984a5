"""What the checks may ask of any learner."""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from optimist_core.algorithms.base import Algorithm
from optimist_core.arrays import Integers

Kind = TypeVar("Kind", bound=Algorithm)


@dataclass(frozen=True)
class Evidence(Generic[Kind]):
    algorithm: Kind

    precision_power: ClassVar[float] = 0.5

    def budget(self, visits: ArrayLike) -> Integers:
        """How often an episode may play a pair that had so many visits before it."""
        return np.maximum(1, np.asarray(visits, np.int64))

    def precision(self, time: int) -> float:
        """The span of the increments at which the planner stops."""
        return 1 / float(time**self.precision_power)
