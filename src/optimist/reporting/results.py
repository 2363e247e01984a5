"""What `experiment` and `load` return."""

import logging
import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from optimist.reporting.result import Missing, Result
from optimist.reporting.tables import WRITERS, Format, by_environment
from optimist_core.errors import InputError
from optimist_core.options import require_known

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from optimist.reporting.figures import Band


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
        environments = list(self.by_environment())
        labels = list(dict.fromkeys(result.label for result in self))

        def repeated(label: str, choices: list[str], result: Result) -> object:
            codes = np.full(result.regret.size, choices.index(label))
            return pd.Categorical.from_codes(codes, pd.Index(choices))

        parts = [
            {
                "environment": repeated(result.environment, environments, result),
                "algorithm": repeated(result.label, labels, result),
                "run": np.repeat(result.run_indices, len(result.times)),
                "time": np.tile(result.times, len(result.regret)),
                "regret": result.regret.ravel(),
                "pseudo_regret": result.pseudo_regret.ravel(),
            }
            for result in self
        ]
        return pd.concat(map(pd.DataFrame, parts), ignore_index=True)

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
        panels = {self._title(label): group for label, group in self.by_environment().items()}
        return plot(panels, paths, log_x, log_y, band, bounds)

    def _title(self, environment: str) -> str:
        absent = [case.label for case in self.missing if case.environment == environment]
        return f"{environment} (no result for {', '.join(absent)})" if absent else environment

    def _name_the_missing(self) -> None:
        if not self._results:
            raise InputError("there is no finished run to show")
        for case in self.missing:
            logging.getLogger(__name__).warning("%s", case)
