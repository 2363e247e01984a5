"""The two kernels of a learner that acts at every step."""

from typing import Any

from optimist_fast.compiling import generic


@generic
def act(learner: Any, state: int) -> int:
    """An available action."""
    raise NotImplementedError


@generic
def learn(
    learner: Any, state: int, action: int, reward: float, next_state: int, outcome: int
) -> None:
    """Take in one step. `outcome` is its row in the outcome table, which has the scaled reward."""
    raise NotImplementedError
