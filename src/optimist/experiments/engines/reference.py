"""The reference engine: plain Python, one run after another."""

from collections.abc import Callable, Iterator, Sequence

from optimist.cases import Case
from optimist.settings import Settings
from optimist_core.errors import PlanningError
from optimist_core.job import Job, Progress, Record
from optimist_reference.runner import Run

TABLES_PER_ENTRY, PROGRAMS_PER_ENTRY = 100, 10_000
"""Bytes for each of states² × actions."""


def try_all(
    case: Case, indices: Sequence[int], jobs: int | None, progress: Progress
) -> list[Record | PlanningError]:
    """A run whose planner fails stops no other."""
    return [attempt(case, i, lambda i: Run(case.job, i).finish(progress)) for i in indices]


def attempt(case: Case, index: int, finish: Callable[[int], Record]) -> Record | PlanningError:
    """How a run ended. Any other error is raised, with a note of the run."""
    try:
        return finish(index)
    except PlanningError as error:
        return PlanningError(str(error))  # without the traceback, which holds the run's arrays
    except Exception as error:
        error.add_note(f"in run {index} of {case}")
        raise


def threads(settings: Settings) -> int:
    """Python plays on one."""
    return 1


def bytes_per_thread(job: Job) -> int:
    """The dense tables and cvxpy's programs."""
    entries = job.mdp.available.size * job.mdp.states
    # cvxpy compiles a small program with one index for each pair of a parameter and a variable.
    programs = PROGRAMS_PER_ENTRY * entries + 8 * min(entries, 2000) ** 2
    return TABLES_PER_ENTRY * entries + programs * job.algorithm.has_sets


def trace_rows(job: Job) -> Iterator[str]:
    """One row at a time."""
    return rows_of(Run(job, 0))


def rows_of(run: Run) -> Iterator[str]:
    """Play the run to its horizon."""
    for state, action, reward, _ in run.play(run.job.task.horizon):
        yield f"{state},{action},{reward},{getattr(run.learner, 'episodes', 0)}\n"
