"""Run algorithms on models, with either engine."""

import contextlib
import functools
import logging
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path

from numpy.typing import ArrayLike

from optimist.custom.loading import AlgorithmLike
from optimist.experiments.batches import Batch, blank
from optimist.experiments.engines import play_here
from optimist.experiments.failures import FailedRunsError
from optimist.experiments.memory import require_memory_for
from optimist.experiments.plan import Cell, EnvironmentLike, Ranges, Several, plan
from optimist.experiments.reward_ranges import range_advice
from optimist.experiments.settings import Engine
from optimist.reporting.result import Missing, Result
from optimist.reporting.results import Results


def run(
    algorithm: AlgorithmLike,
    mdp: EnvironmentLike,
    horizon: int = 10**6,
    runs: int = 10,
    seed: int = 0,
    delta: float = 0.05,
    engine: Engine = "fast",
    jobs: int | None = None,
    progress: bool = False,
    *,
    out: str | os.PathLike[str] | None = None,
    executor: Executor | str | None = None,
    certify: bool = False,
    reward_range: ArrayLike | None = None,
) -> Result:
    """Play `runs` independent runs of `horizon` steps.

    Run i depends on (seed, i) alone: not on the engine, on `runs`, or on the number of threads
    `jobs`, which by default is one per core. `delta` is the probability with which the confidence
    sets may fail. `progress` draws a bar on standard error. The folder `out` keeps each run as it
    ends, and the same call again plays only what is missing. `executor` plays the runs elsewhere;
    text stands for the address of a Dask scheduler. `certify` checks every plan of every run in
    exact arithmetic, and raises OptimistError if one fails. `reward_range` is the (low, high) that
    the learner is told in place of the model's own.

    A run whose planner fails stops no other. When all have ended, a PlanningError is raised whose
    `failures` name those runs, and whose `results` hold the rest.
    """
    cells = plan(
        [algorithm],
        [mdp],
        horizon,
        reward_range,
        runs=runs,
        seed=seed,
        delta=delta,
        engine=engine,
        jobs=jobs,
    )
    return run_cells(cells, progress, out, executor, certify)[0]


def experiment(
    algorithms: Several[AlgorithmLike],
    environments: Several[EnvironmentLike],
    horizon: int | Mapping[str, int] = 10**6,
    runs: int = 10,
    seed: int = 0,
    delta: float = 0.05,
    engine: Engine = "fast",
    jobs: int | None = None,
    progress: bool = False,
    *,
    out: str | os.PathLike[str] | None = None,
    executor: Executor | str | None = None,
    certify: bool = False,
    reward_range: Ranges = None,
) -> Results:
    """`run` every algorithm on every environment.

    Each is a list, or a dictionary whose keys are labels. `horizon` may be a dictionary with one
    horizon for each environment's label, and `reward_range` one with a range for some labels.
    """
    cells = plan(
        algorithms,
        environments,
        horizon,
        reward_range,
        runs=runs,
        seed=seed,
        delta=delta,
        engine=engine,
        jobs=jobs,
    )
    return run_cells(cells, progress, out, executor, certify)


def run_cells(
    cells: Sequence[Cell],
    progress: bool,
    out: str | os.PathLike[str] | None,
    executor: Executor | str | None,
    certify: bool,
    trace: str | None = None,
) -> Results:
    if certify:
        from optimist.experiments.certificates import certify_runs, require_certifiable

        for cell in cells:
            require_certifiable(cell)
    if trace is not None:
        from optimist.experiments.traces import require_traceable, write_trace

        require_traceable(cells, Path(trace), out)
    require_memory_for(cells, played_here=executor is None, traced=trace is not None)
    _advise_on_ranges(cells)
    gathered = {
        cell: blank(cell.settings.runs, len(cell.job.times), cell.job.mdp.available.shape)
        for cell in cells
    }
    try:
        _gather(gathered, progress, out, executor)
    except FailedRunsError as error:
        failed = error.by_cell()
        error.results = Results(
            [
                _result(cell, whole.close_gaps(), None, failed.get((cell.environment, cell.label)))
                for cell, whole in gathered.items()
            ]
        )
        error.add_note("The runs that finished are in the `results` of this error.")
        raise
    if trace is not None:
        write_trace(cells[0], Path(trace))
    return Results(
        [
            _result(cell, whole, certify_runs(cell, whole, progress) if certify else None)
            for cell, whole in gathered.items()
        ]
    )


def _advise_on_ranges(cells: Sequence[Cell]) -> None:
    """Before the work, which a bad range may waste."""
    for environment, mdp in {cell.environment: cell.job.mdp for cell in cells}.items():
        if advice := range_advice(mdp):
            logging.getLogger(__name__).warning("%s: %s", environment, advice)


def _gather(
    gathered: Mapping[Cell, Batch],
    progress: bool,
    out: str | os.PathLike[str] | None,
    executor: Executor | str | None,
) -> None:
    with contextlib.ExitStack() as stack:
        play = functools.partial(play_here, saved=out is not None, progress=progress)
        if executor is not None:
            from optimist.experiments.executors import connected, play_on

            executor = stack.enter_context(connected(executor))
            play = functools.partial(play_on, executor, progress=progress)
        folder = None
        if out is not None:
            from optimist.storage.writing import resume

            folder = resume(out, gathered, play)
        wanted = {cell: left for cell, whole in gathered.items() if (left := whole.missing())}
        for cell, batch in stack.enter_context(contextlib.closing(play(wanted))):
            if folder is not None:
                folder.save(cell.place, batch)
            gathered[cell].fill(batch)


def _result(
    cell: Cell, finished: Batch, shortfall: float | None, failed: str | None = None
) -> Result | Missing:
    runs, asked = len(finished.run), cell.settings.runs
    if runs == 0:
        return Missing(cell.environment, cell.label, cell.settings, str(failed))
    partial = f"{failed}, so these are {runs:,} of {asked:,} runs, which may not be a fair sample"
    return Result(
        cell.job.algorithm,
        cell.settings.model_copy(update={"runs": runs}),
        cell.optimal_gain,
        cell.caveats + ((partial,) if failed else ()),
        cell.job.times,
        **finished.numbers(),
        run_indices=finished.run,
        label=cell.label,
        environment=cell.environment,
        mdp=None if cell.job.continuum else cell.job.mdp,
        certified_shortfall=shortfall,
    )
