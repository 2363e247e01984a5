"""Whether today's code gives the runs that a folder holds, so that it may use them as its own."""

import contextlib
import logging
from collections.abc import Callable, Generator, Mapping, Sequence

import numpy as np

from optimist.experiments.batches import Batch, blank
from optimist.experiments.failures import FailedRunsError
from optimist.experiments.plan import Cell
from optimist.storage.reading import Folder
from optimist_core.errors import InputError

Play = Callable[[Mapping[Cell, Sequence[int]]], Generator[tuple[Cell, Batch], None, None]]

TOLERANCE = 1e-11
"""Per step, as a share of the gain and the regret: the optimal gain is solved afresh."""


def stored_runs(folder: Folder, cell: Cell) -> Batch:
    whole = blank(folder.manifest.runs, len(cell.job.times), cell.job.mdp.available.shape)
    folder.fill(cell.place, whole)
    return whole


def require_same_runs(folder: Folder, stored: Mapping[Cell, Batch], play: Play) -> None:
    held = {cell: whole.run[whole.run >= 0].tolist() for cell, whole in stored.items()}
    if count := sum(map(len, held.values())):
        logging.getLogger("optimist").info(
            f"The code may have changed since {str(folder.path)!r} was written; "
            f"playing {count:,} of its runs again to compare them."
        )
    try:
        # One run of each cell comes first, as most edits show there.
        for part in (slice(1), slice(1, None)):
            wanted = {cell: runs[part] for cell, runs in held.items() if runs[part]}
            with contextlib.closing(play(wanted)) as played:
                for cell, batch in played:
                    if found := _difference(cell, batch, stored[cell]):
                        raise _refusal(folder, f"for {cell.label} on {cell.environment}, {found}")
    except FailedRunsError as error:
        raise _refusal(folder, str(error)) from None


def _refusal(folder: Folder, difference: str) -> InputError:
    return InputError(
        f"{str(folder.path)!r} holds runs that the present code does not give: {difference}. "
        "The folder is unchanged, and can still be loaded; undo the edit or use another folder"
    )


def _difference(cell: Cell, batch: Batch, whole: Batch) -> str | None:
    times = cell.job.times
    scale = abs(cell.optimal_gain) + np.abs(batch.regret / times).max(axis=1, keepdims=True)
    for name, fresh in batch.numbers().items():
        stored = getattr(whole, name)[batch.run]
        allowed = TOLERANCE * scale * times if fresh.dtype.kind == "f" else 0
        same = np.isclose(fresh, stored, rtol=0, atol=allowed, equal_nan=True)
        for at in map(tuple, np.argwhere(~same)[:1]):
            return f"{name} of run {batch.run[at[0]]} is {fresh[at]}, stored as {stored[at]}"
    return None
