"""The steps of one run, checked once."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from optimist_core.arrays import Flags, Floats, Integers
from optimist_core.errors import InputError
from optimist_core.mdp_input import Labels
from optimist_core.task import Task

FLOAT32 = 2.0**-24
"""The relative error of one operation in float32."""
PRINTED = 1e-6
"""How far outside its range a reward may lie, as a share of the range's largest end."""


@dataclass(frozen=True, eq=False)
class Trace:
    task: Task
    state: Integers
    action: Integers
    reward: Floats
    """On the scale [0, 1]."""
    starts: Integers | None
    """The first step of each episode, counted from 0, if it is known."""
    state_labels: Labels
    action_labels: Labels

    @classmethod
    def of(
        cls,
        task: Task,
        state: ArrayLike,
        action: ArrayLike,
        reward: ArrayLike,
        episode: ArrayLike | None = None,
        labels: tuple[Labels, Labels] | None = None,
    ) -> Self:
        rewards = _unit_rewards(as_column("reward", reward), *task.reward_range)
        states = _indices("state", as_column("state", state, len(rewards)), task.states)
        actions = _indices("action", as_column("action", action, len(rewards)), task.actions)
        starts = None
        if episode is not None and not _is_empty(episode):
            changes = np.diff(as_column("episode", episode, len(rewards)), prepend=-np.inf)
            starts = np.flatnonzero(changes)
        names = labels or (range(task.states), range(task.actions))
        return cls(task, states, actions, rewards, starts, *names)

    def __len__(self) -> int:
        return len(self.state)

    def until(self, step: int) -> Self:
        starts = None if self.starts is None else self.starts[self.starts < step]
        state, action, reward = self.state[:step], self.action[:step], self.reward[:step]
        return replace(self, state=state, action=action, reward=reward, starts=starts)

    @cached_property
    def pair(self) -> Integers:
        return self.state * self.task.actions + self.action

    def name(self, pair: int) -> str:
        state, action = divmod(int(pair), self.task.actions)
        return f"action {self.action_labels[action]!r} in state {self.state_labels[state]!r}"

    def drift(self, mean: Floats, samples: Integers) -> Floats:
        """The most by which a sum or a running mean in float32 can miss a mean reward."""
        low, high = self.task.reward_range
        return np.asarray(FLOAT32 / 2 * (samples + 4) * (mean + abs(low) / (high - low)))


def as_column(name: str, values: ArrayLike, length: int | None = None) -> Floats:
    try:
        column = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} should be a column of numbers: {error}") from None
    if column.ndim != 1 or len(column) == 0 or len(column) != (length or len(column)):
        rows = f"{length:,} rows" if length else "at least one row"
        raise InputError(f"{name} should be a column with {rows}, got shape {column.shape}")
    _refuse(~np.isfinite(column), column, f"{name} should be finite")
    return column


def _is_empty(column: ArrayLike) -> bool:
    return all(value is None or str(value) in ("", "nan", "<NA>") for value in np.ravel(column))


def _indices(name: str, column: Floats, size: int) -> Integers:
    wrong = (column < 0) | (column >= size) | (column != np.floor(column))
    _refuse(wrong, column, f"{name} should be a whole number from 0 to {size - 1}")
    return column.astype(np.int64)


def _unit_rewards(rewards: Floats, low: float, high: float) -> Floats:
    margin = PRINTED * max(abs(low), abs(high))
    outside = (rewards < low - margin) | (rewards > high + margin)
    _refuse(outside, rewards, f"reward should lie in the reward range [{low:g}, {high:g}]")
    return np.clip((rewards - low) / (high - low), 0, 1)


def _refuse(wrong: Flags, column: Floats, rule: str) -> None:
    for step in np.flatnonzero(wrong):
        raise InputError(f"{rule}, got {column[step]:g} at step {step + 1}")
