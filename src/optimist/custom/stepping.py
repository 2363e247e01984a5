"""A reference learner, stepped by the caller against an environment with no known model."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from optimist.experiments.settings import MAX_REFERENCE_ENTRIES, Settings
from optimist.names import as_algorithm
from optimist_core import mdp_input
from optimist_core.algorithms.bandits import Bandit
from optimist_core.algorithms.base import Algorithm, Episodic
from optimist_core.algorithms.coloured import ColoredUCRL2
from optimist_core.algorithms.span_bounded import UCCRL
from optimist_core.errors import InputError
from optimist_core.task import Task
from optimist_reference.learners import make_learner
from optimist_reference.runner import Agent


class Learner:
    """Call `reset` once, then `play` and `update` at every step.

    `horizon` is the planned number of steps, which some algorithms use in their radii.
    `reward_range` must hold every reward, and `available` is a mask [S, A] of actions.
    """

    def __init__(
        self,
        algorithm: str | Algorithm,
        states: int,
        actions: int,
        horizon: int,
        *,
        reward_range: tuple[float, float] = (0, 1),
        available: ArrayLike | None = None,
        delta: float = 0.05,
        seed: int = 0,
    ) -> None:
        chosen = as_algorithm(algorithm)
        settings = Settings(
            horizon=horizon, runs=1, seed=seed, delta=delta, engine="reference", jobs=1
        )
        _require_playable(chosen, states, actions)
        mask = mdp_input.action_mask(available, (states, actions))
        mdp_input.require_actions(mask, range(states))
        ends = mdp_input.stated_range(reward_range)
        self.task = Task(mask, ends, settings.delta, settings.horizon)
        # A child stream, as an environment given the same seed draws from the parent.
        [rng] = np.random.default_rng(settings.seed).spawn(1)
        self._agent: Agent = make_learner(chosen, self.task, rng)
        self._was_reset = False

    def reset(self, state: int) -> None:
        """Forget everything. The end of an environment's episode is no reason to call this."""
        self._agent.reset(_index("state", state, self.task.states))
        self._was_reset = True

    def play(self, state: int) -> int:
        return self._started().play(_index("state", state, self.task.states))

    def update(self, state: int, action: int, reward: float, next_state: int) -> None:
        low, high = self.task.reward_range
        if not low <= reward <= high:
            raise InputError(f"reward should be in reward_range [{low:g}, {high:g}], got {reward}")
        pair = _index("state", state, self.task.states), _index("action", action, self.task.actions)
        if not self.task.available[pair]:
            raise InputError(f"action should be available, but state {state} has no {action}")
        landing = _index("next_state", next_state, self.task.states)
        self._started().update(*pair, float(reward), landing)

    def _started(self) -> Agent:
        if not self._was_reset:
            raise InputError("reset should be called before play and update")
        return self._agent


def _require_playable(algorithm: Algorithm, states: int, actions: int) -> None:
    for name, size in (("states", states), ("actions", actions)):
        if not isinstance(size, Integral) or size < 1:
            raise InputError(f"{name} should be a whole number of at least 1, got {size!r}")
    if (entries := int(states) ** 2 * int(actions)) > MAX_REFERENCE_ENTRIES:
        raise InputError(
            f"states² × actions should be at most {MAX_REFERENCE_ENTRIES:,}, got {entries:,}"
        )
    if isinstance(algorithm, Bandit) and states > 1:
        raise InputError(f"{algorithm.name} is a bandit rule and needs one state, got {states}")
    knows_rewards = isinstance(algorithm, Episodic) and algorithm.known_rewards
    if knows_rewards or isinstance(algorithm, ColoredUCRL2 | UCCRL):
        raise InputError(f"{algorithm} needs a model, and a stepped learner has none")


def _index(name: str, value: object, count: int) -> int:
    if not isinstance(value, Integral) or not 0 <= int(value) < count:
        raise InputError(f"{name} should be a whole number from 0 to {count - 1}, got {value!r}")
    return int(value)
