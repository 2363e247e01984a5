"""Write every step of one run as a CSV table."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from optimist.cases import Case
from optimist.experiments.engines import engine_for
from optimist.settings import require_at_most
from optimist_core.errors import InputError

HEADER = "state,action,reward,episode\n"
SUFFIXES = (".csv", ".txt")
MAX_TRACED_STEPS = 10**8


def require_traceable(
    cases: Sequence[Case], path: Path, out: str | os.PathLike[str] | None
) -> None:
    """Before any work. The results folder `out` may be yet to be made."""
    if len(cases) > 1:
        raise InputError(f"a trace needs one algorithm on one environment, got {len(cases)} pairs")
    if cases[0].job.leaps:
        raise InputError("the leap engine draws counts and has no steps to trace; use the fast one")
    require_at_most("a traced horizon", cases[0].job.task.horizon, MAX_TRACED_STEPS)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"a trace's name should end in {' or '.join(SUFFIXES)}, got {str(path)!r}")
    with _writing(path):
        if path.exists():
            with path.open("rb") as file:
                if file.readline(len(HEADER)).decode("latin-1") not in (HEADER, ""):
                    raise InputError(f"only a trace is replaced, and {str(path)!r} is not one")
        if out is None or path.resolve().parent != Path(out).resolve():
            tempfile.TemporaryFile(dir=path.parent).close()


def write_trace(case: Case, path: Path) -> None:
    """Run 0. Its `episode` is the number of episodes begun, so 0 for a learner that has none."""
    with _writing(path), tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        partial = Path(folder, path.name)
        with partial.open("w", encoding="ascii", newline="") as file:
            file.write(HEADER)
            file.writelines(engine_for(case).trace_rows(case.job))
        partial.replace(path)


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write the trace {str(path)!r}: {error.strerror}") from None
