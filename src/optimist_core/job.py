"""What either twin's runner takes and gives back, and what it tells the learner."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from optimist_core import mdp_input
from optimist_core.algorithms.base import Algorithm
from optimist_core.arrays import Floats, Integers
from optimist_core.colouring import Colouring
from optimist_core.continuous import ContinuousMDP
from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_core.task import PlanningRules, Task

Progress = Callable[[int], object]
"""Called now and then with the number of steps played since the last call."""


def make_task(
    algorithm: Algorithm,
    shape: tuple[int, int],
    horizon: int,
    delta: float,
    reward_range: Any,
    available: Any,
    model: MDP | None = None,
    holder: tuple[float, float] | None = None,
    rules: PlanningRules | None = None,
) -> Task:
    """The task for `shape` = (states, actions). A `model` gives known rewards or a colouring."""
    if algorithm.bandit and shape[0] > 1:
        raise InputError(f"{algorithm.name} is a bandit rule and needs one state, got {shape[0]}")
    colouring = getattr(algorithm, "colouring", None)
    if isinstance(colouring, Colouring) and colouring.colours.shape != shape:
        raise InputError(f"colours should have shape {shape}, got {colouring.colours.shape}")
    mask = mdp_input.action_mask(available, shape)
    mdp_input.require_actions(mask, range(shape[0]))
    rules = algorithm.planning_rules(rules or PlanningRules())
    task = Task(mask, mdp_input.stated_range(reward_range), delta, horizon, rules=rules)
    if holder is not None:
        task = replace(task, holder=holder)
    if model is not None:
        return algorithm.inform(task, model)
    if getattr(algorithm, "known_rewards", False):
        raise InputError("known_rewards needs a trace with its model, but got no model")
    if isinstance(colouring, str):
        raise InputError(f"{algorithm.name} needs a colouring or a model, but got neither")
    return replace(task, colouring=colouring)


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
    leaps: bool = False
    """Whether the counts of many steps may be drawn at once: the same law, with other draws."""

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
        seeds = np.random.SeedSequence(self.seed, spawn_key=key)
        return np.random.Generator(np.random.PCG64(seeds))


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
