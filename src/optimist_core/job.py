"""What either twin's runner takes and gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from optimist_core.algorithms.base import Algorithm
from optimist_core.arrays import Floats, Integers
from optimist_core.continuous import ContinuousMDP
from optimist_core.make_task import make_task
from optimist_core.mdp import MDP
from optimist_core.task import PlanningRules, Task

Progress = Callable[[int], object]
"""Called now and then with the number of steps played since the last call."""


@dataclass(frozen=True, eq=False)
class Job:
    """One algorithm on one model. A run of it is fixed by the run's index."""

    algorithm: Algorithm
    mdp: MDP
    gaps: Floats
    """What each play of a pair adds to the pseudo-regret, [S, A]."""
    times: Integers
    """Increasing checkpoints, ending at the horizon."""
    delta: float
    seed: int
    rules: PlanningRules = field(default_factory=PlanningRules)
    continuum: ContinuousMDP | None = None
    """If given, this is what is played, and `mdp` is its frame."""

    @cached_property
    def task(self) -> Task:
        """What the learner is told."""
        mdp, model = self.mdp, self.continuum
        holder = None if model is None else (model.holder_constant, model.holder_exponent)
        told = int(self.times[-1]), self.delta, mdp.reward_range, mdp.available
        return make_task(self.algorithm, mdp.available.shape, *told, mdp, holder, self.rules)

    def model_stream(self, run: int) -> np.random.Generator:
        """The model's randomness, which depends on the seed and the run's index alone."""
        return self._stream(run, 0)

    def learner_stream(self, run: int) -> np.random.Generator:
        """The learner's own randomness, independent of the model's."""
        return self._stream(run, 1)

    def _stream(self, *key: int) -> np.random.Generator:
        return np.random.Generator(
            np.random.PCG64(np.random.SeedSequence(self.seed, spawn_key=key))
        )


@dataclass(frozen=True, eq=False)
class Record:
    """One finished run."""

    reward: Floats
    """Rewards received up to each checkpoint."""
    pseudo_regret: Floats
    """Gaps of the pairs played up to each checkpoint."""
    visits: Integers
    episodes: int = 0
    handovers: int = 0
    """Episodes in which EVI-NOSS did not stop and plain EVI planned instead."""
