"""The numbers of some runs of one cell, and the gathering of them."""

from typing import Any, NamedTuple

import numpy as np

from optimist_core.arrays import Flags, Floats, Integers

MAX_BATCH_BYTES = 2**25


class Batch(NamedTuple):
    """One row for each run. The fields after the first are those of a Result."""

    run: Integers
    regret: Floats
    pseudo_regret: Floats
    visits: Integers
    episodes: Integers
    handovers: Integers

    def fill(self, part: "Batch") -> None:
        """Runs past the end of this batch are left out."""
        wanted = part.run < len(self.run)
        part = part if wanted.all() else part.rows(wanted)
        for column, rows in zip(self, part, strict=True):
            column[part.run] = rows

    def rows(self, chosen: slice | Flags) -> "Batch":
        return Batch._make(column[chosen] for column in self)

    def close_gaps(self) -> "Batch":
        """The runs that have come, moved up in place, as a copy might not fit in memory."""
        present = np.flatnonzero(self.run >= 0)
        for row in np.flatnonzero(present != np.arange(len(present))):
            for column in self:
                column[row] = column[present[row]]
        return self.rows(slice(len(present)))

    def missing(self) -> list[int]:
        return np.flatnonzero(self.run < 0).tolist()

    def numbers(self) -> dict[str, Any]:
        return {name: column for name, column in self._asdict().items() if name != "run"}


def bytes_per_run(checkpoints: int, pairs: int) -> int:
    return 8 * (2 * checkpoints + pairs + 3)


def blank(runs: int, checkpoints: int, shape: tuple[int, ...]) -> Batch:
    """Room for runs 0, 1, …. A `run` of −1 marks a row that has not come yet."""
    return Batch(
        np.full(runs, -1, np.int64),
        np.zeros((runs, checkpoints)),
        np.zeros((runs, checkpoints)),
        np.zeros((runs, *shape), np.int64),
        np.zeros(runs, np.int64),
        np.zeros(runs, np.int64),
    )
