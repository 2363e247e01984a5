"""The settings of an experiment, with their limits."""

from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field

from optimist_core.arrays import Integers
from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_core.options import Options, Seed, Whole

Engine = Literal["fast", "reference"]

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
        pairs = mdp.states * mdp.actions
        limits = [
            ("the number of states", mdp.states, MAX_STATES),
            ("runs × states × actions", self.runs * pairs, MAX_VISIT_COUNTS),
        ]
        if self.engine == "reference":
            entries = pairs * mdp.states
            limits.append(("states² × actions in the reference", entries, MAX_REFERENCE_ENTRIES))
        for quantity, size, limit in limits:
            require_at_most(quantity, size, limit)


def require_at_most(quantity: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{quantity} should be at most {limit:,}, got {size:,}")
