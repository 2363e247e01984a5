"""A model whose state is a real number in [0, 1], and its division into cells."""

import itertools
import math
from collections.abc import Callable
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_core.memory import require_size
from optimist_core.options import Options

Unit = Annotated[float, Field(ge=0, le=1)]
OUT_OF_RANGE = "mean_reward and next_state should return numbers in [0, 1]"


class ContinuousMDP(Options):
    """A model with a state in [0, 1] and Bernoulli rewards.

    For the fast engine, numba must be able to compile both functions.
    """

    actions: Annotated[int, Field(ge=1)]
    mean_reward: Callable[[float, int], float]
    """Of a state and an action."""
    next_state: Callable[[float, int, float], float]
    """Of a state, an action and a number drawn uniformly from [0, 1)."""
    holder_constant: Annotated[float, Field(ge=0)]
    holder_exponent: Annotated[float, Field(gt=0, le=1)]
    """Mean rewards, and laws in L1, differ by at most constant·|x − x′|^exponent."""
    optimal_gain: Unit
    """Regret is measured against this, and nothing checks it."""
    bias_span: Annotated[float, Field(ge=0)] | None = None
    """The span of the optimal bias, if it is known."""
    start: Unit = 0

    @model_validator(mode="after")
    def _stays_in_range(self) -> Self:
        for x, action in itertools.product(np.linspace(0, 1, 21).tolist(), range(self.actions)):
            moves = [self.next_state(x, action, u) for u in (0.0, 0.3, 0.7, 0.999)]
            for value in (self.mean_reward(x, action), *moves):
                if not 0 <= value <= 1:
                    raise InputError(f"{OUT_OF_RANGE}, got {value} at x = {x:g}, action {action}")
        return self

    def breaks_holder_condition(self) -> bool:
        """Whether mean rewards on a grid contradict the stated constants. Laws are not examined."""
        grid = np.linspace(0, 1, 201)
        allowed = self.holder_constant * abs(np.subtract.outer(grid, grid)) ** self.holder_exponent
        rewards = [[self.mean_reward(x, a) for x in grid.tolist()] for a in range(self.actions)]
        return any((abs(np.subtract.outer(row, row)) > allowed + 1e-12).any() for row in rewards)

    def frame(self, cells: int) -> MDP:
        """A finite model that lists every (cell, action, next cell, reward), to count them in.

        Its probabilities have no meaning.
        """
        require_size(cells, self.actions, self.actions * cells**2, "bernoulli")
        return MDP(
            np.full((cells, self.actions, cells), 1 / cells),
            np.full((cells, self.actions), 0.5),
            noise="bernoulli",
            start=cell_of(self.start, cells),
        )


def cell_of(x: float, cells: int) -> int:
    """The first cell is [0, 1/n], and the others are (i/n, (i + 1)/n]."""
    return max(1, math.ceil(x * cells)) - 1
