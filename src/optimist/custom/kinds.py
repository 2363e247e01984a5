"""What a kind of user's algorithm can change about a run. Each kind registers its own part."""

from contextlib import AbstractContextManager, nullcontext
from functools import singledispatch
from typing import TYPE_CHECKING

from optimist.settings import Engine
from optimist_core.algorithms.base import Algorithm
from optimist_core.job import Job
from optimist_core.own_radius import OwnRadius

if TYPE_CHECKING:
    from optimist_reference.runner import Run


def is_plain_python(algorithm: Algorithm) -> bool:
    """Whether it brings its own learner in Python, which only the reference simulator can play."""
    return getattr(algorithm, "plain_python", False)


@singledispatch
def python_run(algorithm: Algorithm, job: Job, index: int) -> "AbstractContextManager[Run]":
    """A run on the reference simulator, by default of the reference's learner."""
    from optimist_reference.runner import Run

    return nullcontext(Run(job, index))


@singledispatch
def try_out(algorithm: Algorithm, job: Job, engine: Engine) -> None:
    """Call what the user wrote, so that a mistake shows before any algorithm has spent time."""


@try_out.register
def _try_radius(algorithm: OwnRadius, job: Job, engine: Engine) -> None:
    algorithm.probe(job.mdp.states, job.mdp.actions, job.task.horizon, job.delta)
    if engine != "reference":
        from optimist_fast.learners.own_radius import compiled

        compiled(algorithm, job.task)
