"""The fast engine: compiled runs, spread over threads."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numba

from optimist.cases import Case
from optimist.settings import Settings
from optimist_core.errors import PlanningError
from optimist_core.job import Job, Progress, Record
from optimist_fast import runner
from optimist_fast.arrays import Indices
from optimist_fast.leaping import pace
from optimist_fast.planners.acceleration import MOST_STATES
from optimist_fast.simulation import episodic_runs

THREAD_PER_OUTCOME, THREAD_PER_PAIR, THREAD_PER_STATE = 70, 120, 2200
"""Of a state's bytes, 2048 are its column in the outcome table."""
ROWS_PER_WRITE = 2**16


def try_all(
    case: Case, indices: Sequence[int], jobs: int | None, progress: Progress
) -> list[Record | PlanningError]:
    """On at most `jobs` threads."""
    return runner.try_all(case.job, indices, jobs, progress)


def threads(settings: Settings) -> int:
    """By default one for each core."""
    return int(min(settings.jobs or numba.config.NUMBA_DEFAULT_NUM_THREADS, settings.runs))


def bytes_per_thread(job: Job) -> int:
    """The outcome table, the learner's arrays, and a dense model if the learner draws one."""
    algorithm, mdp, pairs = job.algorithm, job.mdp, job.mdp.available.size
    columns = mdp.states * (2 if algorithm.plans_by_scopt else 1)  # for the mixing actions
    return (
        THREAD_PER_OUTCOME * len(mdp.outcomes.pair)
        + THREAD_PER_PAIR * pairs
        + THREAD_PER_STATE * columns
        + 8 * pairs * mdp.states * algorithm.draws_models
        + 8 * min(mdp.states, MOST_STATES) ** 2  # the equations of an accelerated plan
        + (pace.bytes_needed(job, columns // mdp.states) if job.leaps else 0)
        + 56 * mdp.states**2 * algorithm.needs_order  # seven numbers for each two states
    )


def trace_rows(job: Job) -> Iterator[str]:
    """Many rows at a time, each distinct one formatted once."""
    run = runner.run_factory(job).start(0, traced=True)
    starts = [time - 1 for time in run.episodes()] if isinstance(run, episodic_runs.Run) else []
    run.finish()
    return rows_of(job, run.trace, starts)


def rows_of(job: Job, trace: Indices, starts: Sequence[int]) -> Iterator[str]:
    """Given each step's outcome, and the steps played before each episode."""
    outcomes, actions = job.mdp.outcomes, job.mdp.actions
    for episode, (start, end) in enumerate(pairwise([0, *starts, job.task.horizon])):
        for first in range(start, end, ROWS_PER_WRITE):
            steps = trace[first : min(end, first + ROWS_PER_WRITE)].tolist()
            rows = {}
            for outcome in set(steps):
                state, action = divmod(outcomes.pair[outcome], actions)
                rows[outcome] = f"{state},{action},{float(outcomes.reward[outcome])},{episode}\n"
            yield "".join([rows[outcome] for outcome in steps])
