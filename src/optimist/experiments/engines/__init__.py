"""Play some runs of a case in this process. Each engine is a module with the same functions."""

import contextlib
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Never, Protocol

import numpy as np
from tqdm import tqdm

from optimist.cases import MAX_BATCH_BYTES, Batch, Case
from optimist.experiments.engines import own, reference
from optimist.names import counted
from optimist.reporting.results import FailedRunsError, Failure
from optimist.settings import Settings
from optimist_core.errors import PlanningError
from optimist_core.job import Job, Progress, Record
from optimist_core.memory import require_memory

MAX_BATCH_RUNS = 10**4
SECONDS_PER_SAVED_BATCH = 1.0

ALLOWANCE = 450 * 10**6
"""For the compiler and the threads' stacks and heaps. Small work is never refused for its sake."""
BATCH_COPIES = 4
"""Records, their batch, and the two buffers of a file or a message."""
SHARED_PER_OUTCOME = 100
COLUMN_BYTES = 2048
"""A stepwise learner needs a column of the outcome table for every pair."""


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
    if case.job.algorithm.plain_python:
        return own
    if case.settings.engine == "reference":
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
    played = engine_for(case).try_all(case, indices, jobs, progress)
    endings = dict(zip(indices, played, strict=True))
    records = {index: ending for index, ending in endings.items() if isinstance(ending, Record)}
    failed = [index for index in indices if index not in records]
    failures = [Failure(case.environment, case.label, i, str(endings[i])) for i in failed]
    if not records:
        return None, failures
    fields = ("reward", *Batch._fields[2:])
    reward, *others = (np.array([getattr(one, f) for one in records.values()]) for f in fields)
    regret = case.job.times * case.optimal_gain - reward
    return Batch(np.array(list(records)), regret, *others), failures


def play_here(
    wanted: Mapping[Case, Sequence[int]], saved: bool, progress: bool
) -> Generator[tuple[Case, Batch], None, None]:
    """One case after another. Batches that are `saved` are short, so that a kill loses little.

    If planners failed, FailedRunsError follows the last batch.
    """
    several = len({case.environment for case in wanted}) > 1
    failures = []
    for case, indices in wanted.items():
        title = str(case) if several else case.label
        with (
            progress_bar(title, len(indices) * case.settings.horizon, progress) as bar,
            contextlib.closing(_batches(case, indices, saved, bar.update)) as batches,
        ):
            for batch, failed in batches:
                failures += failed
                if batch is not None:
                    yield case, batch
    if failures:
        raise FailedRunsError(failures)


def _batches(
    case: Case, indices: Sequence[int], saved: bool, progress: Progress
) -> Generator[tuple[Batch | None, list[Failure]], None, None]:
    threads = engine_for(case).threads(case.settings)
    if case.job.algorithm.plain_python and min(threads, len(indices)) > 1:
        from optimist.experiments.sharing import play_shared

        yield from play_shared(case, indices, threads, progress)
        return
    most = max(threads, most_runs_in_a_batch(case))
    size = threads if saved else most
    while indices:
        began = time.monotonic()
        yield play(case, indices[:size], case.settings.jobs, progress)
        indices = indices[size:]
        if time.monotonic() - began < SECONDS_PER_SAVED_BATCH / 2:
            size = min(2 * size, most)


def progress_bar(title: str, steps: int, shown: bool) -> "tqdm[Never]":
    """A bar on standard error that counts steps."""
    return tqdm(desc=title, total=steps, unit=" steps", unit_scale=True, disable=not shown)


def require_memory_for(cases: Sequence[Case], played_here: bool, traced: bool) -> None:
    """All results are held at once, while one case at a time is played. See docs/running.md."""
    runs = counted(sum(case.settings.runs for case in cases), "run")
    results = sum(case.settings.runs * case.bytes_per_run for case in cases)
    held = results + BATCH_COPIES * min(results, MAX_BATCH_BYTES)
    require_memory(f"the results of {runs}", held)
    if played_here or traced:
        threads = {c: engine_for(c).threads(c.settings) if played_here else 1 for c in cases}
        case = max(cases, key=lambda case: playing_bytes(case, threads[case]))
        needed = held + playing_bytes(case, threads[case]) + 4 * case.settings.horizon * traced
        require_memory(
            f"playing {case} ({runs} in all, jobs={threads[case]})",
            needed + min(needed, ALLOWANCE),
        )


def playing_bytes(case: Case, threads: int) -> int:
    """What the engine holds while it plays this case."""
    shared = SHARED_PER_OUTCOME * len(case.job.mdp.outcomes.pair)
    if case.job.algorithm.stepwise and case.settings.engine != "reference":
        shared += COLUMN_BYTES * case.job.mdp.available.size
    return shared + threads * engine_for(case).bytes_per_thread(case.job)
