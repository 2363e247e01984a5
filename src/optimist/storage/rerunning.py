"""Play some runs of a folder again, and compare the numbers."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from optimist.custom.loading import AlgorithmLike, resolve
from optimist.experiments.batches import Batch
from optimist.experiments.engines import play_here
from optimist.experiments.failures import FailedRunsError
from optimist.experiments.plan import Cell, Model, plan
from optimist.experiments.reward_ranges import ordinary_rewards
from optimist.reporting.result import Missing, Result
from optimist.storage.manifest import AlgorithmEntry, EnvironmentEntry, fingerprint_of
from optimist.storage.reading import Folder, Recorded
from optimist.versions import differences
from optimist_core.algorithms.base import Algorithm
from optimist_core.environments import ENVIRONMENTS
from optimist_core.options import Options, Whole, build, require_known

TOLERANCE = 1e-11
"""Per step, as a share of the largest reward that is no penalty: the optimal gain is solved afresh.
Counts must be equal."""
ROUNDING = 1e-13
"""As a share of the number itself, which penalties can make huge."""


class Sample(Options):
    runs: Annotated[Whole, Field(ge=1)]


@dataclass(frozen=True)
class Comparison:
    environment: str
    algorithm: str
    runs: tuple[int, ...]
    """Those that were played again: none if the folder cannot rebuild the cell, or has no run."""
    difference: str | None
    unfinished: str | None = None
    """Which runs the folder lacks, if any."""


@dataclass(frozen=True)
class Rerun:
    comparisons: tuple[Comparison, ...]
    other_versions: tuple[str, ...]

    @property
    def confirmed(self) -> bool:
        """Whether every cell was played again and gave its stored numbers."""
        return all(cell.runs and not cell.difference for cell in self.comparisons)

    def __str__(self) -> str:
        lines = [f"{c.algorithm} on {c.environment}: {_outcome(c)}" for c in self.comparisons]
        return "\n".join(lines + [f"note: this used {other}" for other in self.other_versions])


def rerun(
    folder: str | os.PathLike[str],
    runs: int = 2,
    learners: Sequence[AlgorithmLike] = (),
    jobs: int | None = None,
    progress: bool = False,
) -> Rerun:
    """Compare `runs` runs of each cell, spread evenly from its last to its first.

    A folder holds no code, so algorithms of the user's own are checked only if given as `learners`.
    """
    count, stored = Sample(runs=runs).runs, Folder(folder)
    results = stored.results()
    own = [resolve(learner) for learner in learners]
    given = _matched(own, stored.manifest.algorithms)
    for (row, column), result in results.items():
        entry, environment = stored.manifest.algorithms[column], stored.manifest.environments[row]
        if entry.fingerprint and column not in given and isinstance(result, Result):
            # Another version computes other fingerprints, so a run tells namesakes apart.
            spare = [one for one in own if all(one is not used for used in given.values())]
            for candidate in (one for one in spare if str(one) == entry.text):
                cell = _cell(result, environment, candidate, jobs)
                if not _compare(result, cell, 1, 1, False).difference:
                    given[column] = candidate
                    break
    cells = {
        (row, column): _cell(result, stored.manifest.environments[row], given.get(column), jobs)
        for (row, column), result in results.items()
        if isinstance(result, Result)
    }
    comparisons = [
        _compare(result, cells[place], count, stored.manifest.runs, progress)
        if isinstance(result, Result)
        else _unchecked(result)
        for place, result in results.items()
    ]
    return Rerun(tuple(comparisons), tuple(differences(stored.manifest.versions)))


def _matched(given: Sequence[Algorithm], entries: Sequence[AlgorithmEntry]) -> dict[int, Algorithm]:
    """By name, as a fingerprint changes with Python's version; by both if a name is shared."""
    own = {column: entry for column, entry in enumerate(entries) if entry.fingerprint}
    found = {}
    for algorithm in given:
        require_known("learner", str(algorithm), sorted({entry.text for entry in own.values()}))
        named = [column for column, entry in own.items() if entry.text == str(algorithm)]
        for column in named:
            if len(named) == 1 or own[column].fingerprint == fingerprint_of(algorithm):
                found[column] = algorithm
    return found


def _cell(
    result: Result, entry: EnvironmentEntry, given: Algorithm | None, jobs: int | None
) -> Cell | None:
    algorithm = given or result.algorithm
    model: Model | None = result.mdp
    if model is None and entry.source is not None:
        model = build("environment", entry.source, ENVIRONMENTS)
    if model is None or isinstance(algorithm, Recorded):
        return None
    settings: dict[str, Any] = result.settings.model_dump() | {"jobs": jobs}
    return plan({result.label: algorithm}, {result.environment: model}, **settings)[0]


def _unchecked(cell: Missing) -> Comparison:
    return Comparison(cell.environment, cell.label, (), None, cell.reason)


def _compare(
    result: Result, cell: Cell | None, count: int, asked: int, progress: bool
) -> Comparison:
    if cell is None:
        return Comparison(result.environment, result.label, (), None)
    last = len(result.regret) - 1
    indices = sorted(np.linspace(last, 0, min(count, last + 1)).round().astype(int).tolist())
    found = []
    try:
        for _, batch in play_here({cell: indices}, False, progress):
            found += _differences(result, cell, batch)
    except FailedRunsError as error:
        found += error.by_cell().values()
    lack = result.caveats[-1] if last + 1 < asked else None
    return Comparison(result.environment, result.label, (*indices,), next(iter(found), None), lack)


def _differences(result: Result, cell: Cell, batch: Batch) -> list[str]:
    slack = TOLERANCE * max(map(abs, (*ordinary_rewards(cell.job.mdp), cell.optimal_gain)))
    if not np.array_equal(result.times, cell.job.times):
        return ["the checkpoints are not those of this version"]
    if not abs(result.optimal_gain - cell.optimal_gain) <= slack:
        return [f"the optimal gain is {cell.optimal_gain}, stored as {result.optimal_gain}"]
    found = []
    for name, fresh in batch.numbers().items():
        stored = getattr(result, name)[batch.run]
        share, allowed = (ROUNDING, slack * result.times) if fresh.dtype.kind == "f" else (0, 0)
        same = np.isclose(fresh, stored, rtol=share, atol=allowed, equal_nan=True)
        for at in map(tuple, np.argwhere(~same)[:1]):
            found.append(f"{name} of run {batch.run[at[0]]} is {fresh[at]}, stored as {stored[at]}")
    return found


def _outcome(cell: Comparison) -> str:
    if not cell.runs:
        needs_code = "it needs code that the folder does not hold (see --learner)"
        return f"not checked, as {cell.unfinished or needs_code}"
    if cell.difference:
        return f"DIFFERS: {cell.difference}"
    listed = ", ".join(map(str, cell.runs)) if len(cell.runs) <= 10 else f"({len(cell.runs):,})"
    lack = f", but {cell.unfinished}" if cell.unfinished else ""
    return f"confirmed in run{'s' * (len(cell.runs) > 1)} {listed}{lack}"
