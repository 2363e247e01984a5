"""Play some runs of a case in this process. Each engine is a module with the same functions."""

import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Never, Protocol

import numpy as np
from tqdm import tqdm

from optimist.cases import MAX_BATCH_BYTES, Batch, Case
from optimist.custom.kinds import is_plain_python
from optimist.experiments.engines import reference
from optimist.reporting.results import FailedRunsError, Failure
from optimist.settings import Settings
from optimist_core.errors import PlanningError
from optimist_core.job import Job, Progress, Record

MAX_BATCH_RUNS = 10**4
SECONDS_PER_SAVED_BATCH = 1.0


class EngineModule(Protocol):
    def try_all(
        self, case: Case, indices: Sequence[int], jobs: int | None, progress: Progress
    ) -> list[Record | PlanningError]:
        """How each of these runs ended."""

    def threads(self, settings: Settings) -> int:
        """How many runs it plays at once."""

    def bytes_per_thread(self, job: Job) -> int:
        """An estimate of what a run holds while it is played."""

    def trace_rows(self, job: Job) -> Iterator[str]:
        """Run 0 as lines of state, action, reward and episode."""


def engine_for(case: Case) -> EngineModule:
    """The engine that was asked for, if it can play the algorithm."""
    if case.settings.engine == "reference" or is_plain_python(case.job.algorithm):
        return reference
    from optimist.experiments.engines import fast

    return fast


def most_runs_in_a_batch(case: Case) -> int:
    """As many as fit in MAX_BATCH_BYTES, within limits."""
    return max(1, min(MAX_BATCH_RUNS, MAX_BATCH_BYTES // case.bytes_per_run))


def play(
    case: Case, indices: Sequence[int], jobs: int | None, progress: Progress
) -> tuple[Batch | None, list[Failure]]:
    """The runs that finished, if any did, and those that failed."""
    endings = engine_for(case).try_all(case, indices, jobs, progress)
    records, failures = {}, []
    for index, ending in zip(indices, endings, strict=True):
        if isinstance(ending, Record):
            records[index] = ending
        else:
            failures.append(Failure(case.environment, case.label, index, str(ending)))
    return _batch(case, records) if records else None, failures


def _batch(case: Case, by_index: Mapping[int, Record]) -> Batch:
    records = by_index.values()
    return Batch(
        run=np.array(list(by_index)),
        regret=case.job.times * case.optimal_gain - np.array([record.reward for record in records]),
        pseudo_regret=np.array([record.pseudo_regret for record in records]),
        visits=np.array([record.visits for record in records]),
        episodes=np.array([record.episodes for record in records]),
        handovers=np.array([record.handovers for record in records]),
    )


def play_here(
    wanted: Mapping[Case, Sequence[int]], saved: bool, progress: bool
) -> Generator[tuple[Case, Batch], None, None]:
    """One case after another. Batches that are `saved` are short, so that a kill loses little.

    If planners failed, FailedRunsError follows the last batch.
    """
    several = len({case.environment for case in wanted}) > 1
    failures = []
    for case, indices in wanted.items():
        settings, threads = case.settings, engine_for(case).threads(case.settings)
        most = max(threads, most_runs_in_a_batch(case))
        title = str(case) if several else case.label
        with progress_bar(title, len(indices) * settings.horizon, progress) as bar:
            size = threads if saved else most
            while indices:
                began = time.monotonic()
                batch, failed = play(case, indices[:size], settings.jobs, bar.update)
                failures += failed
                if batch is not None:
                    yield case, batch
                indices = indices[size:]
                if time.monotonic() - began < SECONDS_PER_SAVED_BATCH / 2:
                    size = min(2 * size, most)
    if failures:
        raise FailedRunsError(failures)


def progress_bar(title: str, steps: int, shown: bool) -> "tqdm[Never]":
    """A bar on standard error that counts steps."""
    return tqdm(desc=title, total=steps, unit=" steps", unit_scale=True, disable=not shown)
