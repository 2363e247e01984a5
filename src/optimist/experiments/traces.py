"""Write every step of one run as a CSV table."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from optimist.custom.learners import reference_run
from optimist.experiments.engines import is_compiled
from optimist.experiments.plan import Cell
from optimist.experiments.settings import require_at_most
from optimist_core.errors import InputError
from optimist_core.job import Job
from optimist_fast.runner import run_factory
from optimist_fast.simulation import episodic_runs

HEADER = "state,action,reward,episode\n"
SUFFIXES = (".csv", ".txt")
MAX_TRACED_STEPS = 10**8
ROWS_PER_WRITE = 2**16


def require_traceable(
    cells: Sequence[Cell], path: Path, out: str | os.PathLike[str] | None
) -> None:
    """Before any work. The results folder `out` may be yet to be made."""
    if len(cells) > 1:
        raise InputError(f"a trace needs one algorithm on one environment, got {len(cells)} pairs")
    require_at_most("a traced horizon", cells[0].job.task.horizon, MAX_TRACED_STEPS)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"a trace's name should end in {' or '.join(SUFFIXES)}, got {str(path)!r}")
    with _writing(path):
        if path.exists():
            with path.open("rb") as file:
                if file.readline(len(HEADER)).decode("latin-1") not in (HEADER, ""):
                    raise InputError(f"only a trace is replaced, and {str(path)!r} is not one")
        if out is None or path.resolve().parent != Path(out).resolve():
            tempfile.TemporaryFile(dir=path.parent).close()


def write_trace(cell: Cell, path: Path) -> None:
    """Run 0. Its `episode` is the number of episodes begun, so 0 for a learner that has none."""
    rows = _fast_rows if is_compiled(cell.job, cell.settings.engine) else _reference_rows
    with _writing(path), tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        partial = Path(folder, path.name)
        with partial.open("w", encoding="ascii", newline="") as file:
            file.write(HEADER)
            file.writelines(rows(cell.job))
        partial.replace(path)


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write the trace {str(path)!r}: {error.strerror}") from None


def _reference_rows(job: Job) -> Iterator[str]:
    with reference_run(job, 0) as run:
        for state, action, reward, _ in run.play(job.task.horizon):
            yield f"{state},{action},{reward},{getattr(run.learner, 'episodes', 0)}\n"


def _fast_rows(job: Job) -> Iterator[str]:
    run = run_factory(job).start(0, traced=True)
    starts = [time - 1 for time in run.episodes()] if isinstance(run, episodic_runs.Run) else []
    run.finish()
    outcomes, actions = job.mdp.outcomes, job.mdp.actions
    for episode, (start, end) in enumerate(pairwise([0, *starts, job.task.horizon])):
        for first in range(start, end, ROWS_PER_WRITE):
            steps = run.trace[first : min(end, first + ROWS_PER_WRITE)].tolist()
            rows = {}
            for outcome in set(steps):
                state, action = divmod(outcomes.pair[outcome], actions)
                rows[outcome] = f"{state},{action},{float(outcomes.reward[outcome])},{episode}\n"
            yield "".join([rows[outcome] for outcome in steps])
