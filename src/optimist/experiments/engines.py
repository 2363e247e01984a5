"""Play some runs of a cell in this process."""

import importlib
import time
from collections.abc import Generator, Mapping, Sequence
from typing import Never

import numpy as np
from tqdm import tqdm

from optimist.custom.learners import OwnLearner, reference_run
from optimist.experiments.batches import MAX_BATCH_BYTES, Batch, bytes_per_run
from optimist.experiments.failures import FailedRunsError, Failure
from optimist.experiments.plan import Cell
from optimist.experiments.settings import Engine
from optimist_core.errors import PlanningError
from optimist_core.job import Job, Progress, Record

MAX_BATCH_RUNS = 10**4
SECONDS_PER_SAVED_BATCH = 1.0

Played = tuple[Batch | None, list[Failure]]
"""The runs that finished, if any did, and those that failed."""


def is_compiled(job: Job, engine: Engine) -> bool:
    return engine == "fast" and not isinstance(job.algorithm, OwnLearner)


def threads_for(cell: Cell) -> int:
    if not is_compiled(cell.job, cell.settings.engine):
        return 1
    cores = importlib.import_module("numba").config.NUMBA_DEFAULT_NUM_THREADS
    return int(min(cell.settings.jobs or cores, cell.settings.runs))


def most_runs_in_a_batch(cell: Cell) -> int:
    each = bytes_per_run(len(cell.job.times), cell.job.mdp.available.size)
    return max(1, min(MAX_BATCH_RUNS, MAX_BATCH_BYTES // each))


def play(cell: Cell, indices: Sequence[int], jobs: int | None, progress: Progress) -> Played:
    if is_compiled(cell.job, cell.settings.engine):
        runner = importlib.import_module("optimist_fast.runner")
        endings = runner.try_all(cell.job, indices, jobs, progress)
    else:
        endings = [_try_in_python(cell, index, progress) for index in indices]
    records, failures = {}, []
    for index, ending in zip(indices, endings, strict=True):
        if isinstance(ending, Record):
            records[index] = ending
        else:
            failures.append(Failure(cell.environment, cell.label, index, str(ending)))
    return _batch(cell, records) if records else None, failures


def _try_in_python(cell: Cell, index: int, progress: Progress) -> Record | PlanningError:
    try:
        with reference_run(cell.job, index) as run:
            return run.finish(progress)
    except PlanningError as error:
        return PlanningError(str(error))  # without the traceback, which holds the run's arrays
    except Exception as error:
        error.add_note(f"in run {index} of {cell.label} on {cell.environment}")
        raise


def _batch(cell: Cell, by_index: Mapping[int, Record]) -> Batch:
    records = by_index.values()
    return Batch(
        run=np.array(list(by_index)),
        regret=cell.job.times * cell.optimal_gain - np.array([record.reward for record in records]),
        pseudo_regret=np.array([record.pseudo_regret for record in records]),
        visits=np.array([record.visits for record in records]),
        episodes=np.array([record.episodes for record in records]),
        handovers=np.array([record.handovers for record in records]),
    )


def play_here(
    wanted: Mapping[Cell, Sequence[int]], saved: bool, progress: bool
) -> Generator[tuple[Cell, Batch], None, None]:
    """One cell after another. Batches that are `saved` are short, so that a kill loses little.

    If planners failed, FailedRunsError follows the last batch.
    """
    several = len({cell.environment for cell in wanted}) > 1
    failures = []
    for cell, indices in wanted.items():
        settings, threads = cell.settings, threads_for(cell)
        most = max(threads, most_runs_in_a_batch(cell))
        title = f"{cell.label} on {cell.environment}" if several else cell.label
        with progress_bar(title, len(indices) * settings.horizon, progress) as bar:
            size = threads if saved else most
            while indices:
                began = time.monotonic()
                batch, failed = play(cell, indices[:size], settings.jobs, bar.update)
                failures += failed
                if batch is not None:
                    yield cell, batch
                indices = indices[size:]
                if time.monotonic() - began < SECONDS_PER_SAVED_BATCH / 2:
                    size = min(2 * size, most)
    if failures:
        raise FailedRunsError(failures)


def progress_bar(title: str, steps: int, shown: bool) -> "tqdm[Never]":
    return tqdm(desc=title, total=steps, unit=" steps", unit_scale=True, disable=not shown)
