"""Whether today's code gives the runs that a folder holds, so that it may use them as its own."""

import contextlib
import logging
from collections.abc import Callable, Generator, Mapping, Sequence

import numpy as np

from optimist.cases import Batch, Case
from optimist.reporting.results import FailedRunsError
from optimist.storage.reading import Folder
from optimist_core.errors import InputError

Play = Callable[[Mapping[Case, Sequence[int]]], Generator[tuple[Case, Batch], None, None]]

TOLERANCE = 1e-11
"""Per step, as a share of the gain and the regret: the optimal gain is solved afresh."""


def require_same_runs(folder: Folder, stored: Mapping[Case, Batch], play: Play) -> None:
    """Play every stored run again, and refuse the folder at the first difference."""
    held = {case: whole.run[whole.run >= 0].tolist() for case, whole in stored.items()}
    if count := sum(map(len, held.values())):
        logging.getLogger("optimist").info(
            f"The code may have changed since {str(folder.path)!r} was written; "
            f"playing {count:,} of its runs again to compare them."
        )
    try:
        # One run of each case comes first, as most edits show there.
        for part in (slice(1), slice(1, None)):
            wanted = {case: runs[part] for case, runs in held.items() if runs[part]}
            with contextlib.closing(play(wanted)) as played:
                for case, batch in played:
                    if found := _difference(case, batch, stored[case]):
                        raise _refusal(folder, f"for {case}, {found}")
    except FailedRunsError as error:
        raise _refusal(folder, str(error)) from None


def _refusal(folder: Folder, difference: str) -> InputError:
    return InputError(
        f"{str(folder.path)!r} holds runs that the present code does not give: {difference}. "
        "The folder is unchanged, and can still be loaded; undo the edit or use another folder"
    )


def _difference(case: Case, batch: Batch, whole: Batch) -> str | None:
    times = case.job.times
    scale = abs(case.optimal_gain) + np.abs(batch.regret / times).max(axis=1, keepdims=True)
    return batch.difference_from(whole, 0, TOLERANCE * scale * times)
