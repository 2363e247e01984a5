"""A reference learner, stepped by the caller against an environment with no known model."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from optimist.names import as_algorithm
from optimist.settings import Settings, require_room_in_reference
from optimist_core.algorithms.base import Algorithm
from optimist_core.errors import InputError
from optimist_core.job import make_task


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
        from optimist_reference.learners import make_learner  # it loads cvxpy

        chosen = as_algorithm(algorithm)
        told = Settings(horizon=horizon, runs=1, seed=seed, delta=delta, engine="reference", jobs=1)
        for name, size in (("states", states), ("actions", actions)):
            if not isinstance(size, Integral) or size < 1:
                raise InputError(f"{name} should be a whole number of at least 1, got {size!r}")
        require_room_in_reference(int(states), int(actions))
        if chosen.needs_model:
            hint = "; set known_rewards=false" if getattr(chosen, "known_rewards", False) else ""
            raise InputError(f"{chosen} needs a model, and a stepped learner has none{hint}")
        shape = states, actions
        self.task = make_task(chosen, shape, told.horizon, told.delta, reward_range, available)
        # A child stream, as an environment given the same seed draws from the parent.
        [rng] = np.random.default_rng(told.seed).spawn(1)
        self._agent = make_learner(chosen, self.task, rng)
        self._was_reset = False

    def reset(self, state: int) -> None:
        """Forget everything. The end of an environment's episode is no reason to call this."""
        self._agent.reset(_index("state", state, self.task.states))
        self._was_reset = True

    def play(self, state: int) -> int:
        """The action to take in this state."""
        self._require_reset()
        return int(self._agent.play(_index("state", state, self.task.states)))

    def update(self, state: int, action: int, reward: float, next_state: int) -> None:
        """Tell the learner what the action led to."""
        low, high = self.task.reward_range
        if not low <= reward <= high:
            raise InputError(f"reward should be in reward_range [{low:g}, {high:g}], got {reward}")
        pair = _index("state", state, self.task.states), _index("action", action, self.task.actions)
        if not self.task.available[pair]:
            raise InputError(f"action should be available, but state {state} has no {action}")
        landing = _index("next_state", next_state, self.task.states)
        self._require_reset()
        self._agent.update(*pair, float(reward), landing)

    def _require_reset(self) -> None:
        if not self._was_reset:
            raise InputError("reset should be called before play and update")


def _index(name: str, value: object, count: int) -> int:
    if not isinstance(value, Integral) or not 0 <= int(value) < count:
        raise InputError(f"{name} should be a whole number from 0 to {count - 1}, got {value!r}")
    return int(value)
