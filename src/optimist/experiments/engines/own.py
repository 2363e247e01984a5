"""A user's own learner, on either engine."""

from collections.abc import Iterator, Sequence

from optimist.cases import Case
from optimist.custom.runs import own_run, runs_without_python
from optimist.experiments.engines import reference
from optimist.settings import Settings
from optimist_core.errors import PlanningError
from optimist_core.job import Job, Progress, Record

BYTES_PER_OUTCOME, BYTES_PER_COLUMN = 250, 2200


def try_all(
    case: Case, indices: Sequence[int], jobs: int | None, progress: Progress
) -> list[Record | PlanningError]:
    """One after another; `optimist.experiments.sharing` spreads such calls over the cores."""

    def finish(index: int) -> Record:
        with own_run(case.job, index, case.settings.engine) as run:
            return run.finish(progress)

    return [reference.attempt(case, index, finish) for index in indices]


def threads(settings: Settings) -> int:
    """By default one for each core, on the fast engine. They may be processes."""
    if settings.engine == "reference" or settings.runs == 1:
        return 1
    import joblib

    return int(min(settings.jobs or joblib.cpu_count(), settings.runs))


def bytes_per_thread(job: Job) -> int:
    """The simulator's tables. What the learner holds is unknown."""
    columns = job.mdp.available.size if runs_without_python(job) else job.mdp.states
    tables = BYTES_PER_OUTCOME * len(job.mdp.outcomes.pair) + BYTES_PER_COLUMN * columns
    if not job.leaps:
        return tables
    from optimist_fast.leaping.pace import bytes_needed

    return tables + bytes_needed(job, job.mdp.actions)


def trace_rows(job: Job) -> Iterator[str]:
    """A learner that is stepped is asked for its `episodes` after each step."""
    with own_run(job, 0, "reference") as own:
        if own.planner is None:
            yield from reference.rows_of(own.run)
            return
    from optimist.experiments.engines import fast

    with own_run(job, 0, "fast", traced=True) as own:
        starts = [time - 1 for time in own.run.episodes()]
    yield from fast.rows_of(job, own.run.trace, starts)
