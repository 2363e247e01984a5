"""What `experiment` and `load` return, and the error that holds it if some runs failed."""

import itertools
import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from optimist.reporting.result import Missing, Result
from optimist.reporting.tables import WRITERS, Format, by_environment
from optimist_core.errors import InputError, PlanningError
from optimist_core.options import require_known

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from optimist.reporting.figures import Band

MAX_LISTED_RUNS = 10


class Results:
    """One Result for each environment and algorithm, in that order, but for those `missing`."""

    def __init__(self, results: Sequence[Result | Missing]) -> None:
        self._cases = list(results)
        self._results = [case for case in results if isinstance(case, Result)]
        self.missing = tuple(case for case in results if isinstance(case, Missing))

    def __len__(self) -> int:
        return len(self._results)

    def __iter__(self) -> Iterator[Result]:
        return iter(self._results)

    def __getitem__(self, key: int | tuple[str, str]) -> Result:
        """By position, or by the labels of the environment and the algorithm."""
        if not isinstance(key, tuple):
            return self._results[key]
        for case in self.missing:
            if (case.environment, case.label) == key:
                raise InputError(str(case))
        (environment, label), groups = key, self.by_environment()
        require_known("environment", environment, groups)
        found = {result.label: result for result in groups[environment]}
        require_known("algorithm", label, found)
        return found[label]

    def __repr__(self) -> str:
        return self.table()

    def by_environment(self) -> dict[str, list[Result]]:
        """The results under each environment's label."""
        return by_environment(self._results)

    def frame(self) -> "pd.DataFrame":
        """One row for each environment, algorithm, run and checkpoint."""
        import pandas as pd

        self._name_the_missing()
        environments = pd.Index(list(self.by_environment()))
        labels = pd.Index([result.label for result in self]).unique()

        def rows(result: Result) -> pd.DataFrame:
            size = result.regret.size
            columns = {
                "environment": pd.Categorical([result.environment], environments).repeat(size),
                "algorithm": pd.Categorical([result.label], labels).repeat(size),
                "run": np.repeat(result.run_indices, len(result.times)),
                "time": np.tile(result.times, len(result.regret)),
                "regret": result.regret.ravel(),
                "pseudo_regret": result.pseudo_regret.ravel(),
            }
            return pd.DataFrame(columns)

        return pd.concat(map(rows, self), ignore_index=True)

    def table(self, format: Format = "text") -> str:
        """The regret at the horizon, with its uncertainty."""
        require_known("format", format, WRITERS)
        return WRITERS[format](self._cases)

    def plot(
        self,
        *paths: str | os.PathLike[str],
        log_x: bool = False,
        log_y: bool = False,
        band: "Band" = "mean",
        bounds: bool = False,
    ) -> "Figure":
        """Regret curves, one panel for each environment, saved to each PDF, PNG or SVG path.

        A `band` shows the uncertainty of the "mean", or the spread of the "runs". `bounds` adds
        the regret bound of each algorithm that has a theorem for that model.
        """
        from optimist.reporting.figures import plot

        self._name_the_missing()
        panels = {}
        for label, group in self.by_environment().items():
            absent = ", ".join(case.label for case in self.missing if case.environment == label)
            panels[f"{label} (no result for {absent})" if absent else label] = group
        return plot(panels, list(map(Path, paths)), log_x, log_y, band, bounds)

    def _name_the_missing(self) -> None:
        if not self._results:
            raise InputError("there is no finished run to show")
        for case in self.missing:
            logging.getLogger(__name__).warning("%s", case)


class Failure(NamedTuple):
    """A run whose planner failed. It stops no other run, and is reported when all have ended."""

    environment: str
    algorithm: str
    run: int
    reason: str


class FailedRunsError(PlanningError):
    """`failures` lists the runs that failed, and `results` holds all the others."""

    results: Results

    def __init__(self, failures: Sequence[Failure]) -> None:
        self.failures = tuple(sorted(failures))
        super().__init__(self.failures)

    def by_case(self) -> dict[tuple[str, str], str]:
        """What happened, by the labels of the environment and the algorithm."""
        groups = itertools.groupby(self.failures, lambda one: (one.environment, one.algorithm))
        return {labels: _described(list(failures)) for labels, failures in groups}

    def __str__(self) -> str:
        return "\n".join(
            f"{algorithm} on {environment}: {described}"
            for (environment, algorithm), described in self.by_case().items()
        )


def _described(failures: Sequence[Failure]) -> str:
    first, unlisted = failures[0], len(failures) - MAX_LISTED_RUNS
    if len(failures) == 1:
        return f"run {first.run} failed ({first.reason})"
    listed = ", ".join(str(failure.run) for failure in failures[:MAX_LISTED_RUNS])
    more = f" and {unlisted:,} more" if unlisted > 0 else ""
    same = all(failure.reason == first.reason for failure in failures)
    return f"runs {listed}{more} failed ({'' if same else f'run {first.run}: '}{first.reason})"
