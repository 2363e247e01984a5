"""One module per algorithm. Each registers its learner with `make_learner`."""

from functools import singledispatch
from typing import Any

import numpy as np

from optimist_core.algorithms.base import Algorithm
from optimist_core.discovery import members
from optimist_core.task import Task


@singledispatch
def make_learner(algorithm: Algorithm, task: Task, rng: np.random.Generator) -> Any:
    """An object with `reset`, `play` and `update`."""
    raise NotImplementedError(f"the reference has no learner for {algorithm}")


members(__name__)
