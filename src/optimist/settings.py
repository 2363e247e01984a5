"""The settings of an experiment, with their limits."""

from collections.abc import Iterable
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field

from optimist_core.arrays import Integers
from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_core.options import Options, Seed, Whole

Twin = Literal["fast", "reference"]
Engine = Literal["fast", "reference", "leap"]

MAX_CASES = 10**4
MAX_STATES = 10**6
MAX_REFERENCE_ENTRIES = 10**6
MAX_VISIT_COUNTS = 2 * 10**8
MAX_RESULT_NUMBERS = 5 * 10**8
"""In all results of one experiment: 4 GB."""


def _is_a_level(delta: float) -> float:
    if not 1e-100 <= delta < 1:
        raise ValueError("should be a probability below 1 and at least 1e-100")
    return delta


class Settings(Options):
    horizon: Annotated[Whole, Field(ge=1, le=10**12)]
    runs: Annotated[Whole, Field(ge=1, le=10**6)]
    seed: Seed
    delta: Annotated[float, AfterValidator(_is_a_level)]
    engine: Engine
    jobs: Annotated[Whole, Field(ge=1, le=1024)] | None

    def checkpoints(self) -> Integers:
        """100 even steps and 1, 2, 5, 10, 20, …, to suit a linear and a logarithmic axis."""
        even = np.arange(1, 101) * self.horizon // 100
        times = np.union1d(even, np.outer(10 ** np.arange(12), [1, 2, 5]))
        return times[(times >= 1) & (times <= self.horizon)]

    def require_room_for(self, mdp: MDP) -> None:
        """Refuse a model that is too large for these runs on this engine."""
        require_few_states(mdp.states, mdp.actions)
        require_at_most("runs × states × actions", self.runs * mdp.available.size, MAX_VISIT_COUNTS)
        if self.engine == "reference":
            require_room_in_reference(mdp.states, mdp.actions)


def require_few_states(states: int, actions: int) -> None:
    """Refuse more states than any engine takes."""
    require_at_most("the number of states", states, MAX_STATES)


def require_room_in_reference(states: int, actions: int) -> None:
    """The reference holds dense tables."""
    entries = states**2 * actions
    require_at_most("states² × actions in the reference", entries, MAX_REFERENCE_ENTRIES)


def require_room(sizes: Iterable[tuple[int, int, int]]) -> None:
    """Given the runs, checkpoints and pairs of each case."""
    require_at_most(
        "runs × (2 × checkpoints + states × actions), summed over the grid,",
        sum(runs * (2 * checkpoints + pairs) for runs, checkpoints, pairs in sizes),
        MAX_RESULT_NUMBERS,
    )


def require_at_most(quantity: str, size: int, limit: int) -> None:
    """Raise an InputError that names the quantity, if it is past its limit."""
    if size > limit:
        raise InputError(f"{quantity} should be at most {limit:,}, got {size:,}")
