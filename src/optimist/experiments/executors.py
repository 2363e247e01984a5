"""Play the runs of a grid on an executor: other processes, or other machines through Dask."""

import contextlib
import functools
import importlib
import itertools
import math
import queue
import sys
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from types import FunctionType
from typing import NamedTuple, cast

import cloudpickle  # type: ignore[import-untyped]

from optimist.cases import Batch, Case
from optimist.experiments.engines import most_runs_in_a_batch, play, playing_bytes, progress_bar
from optimist.experiments.packing import pack
from optimist.reporting.results import FailedRunsError, Failure
from optimist.storage import modules
from optimist.storage.fingerprints import Reach, fingerprint
from optimist.storage.manifest import code_of
from optimist.versions import SOURCES, differences, installed_versions, require_unedited
from optimist_core.errors import InputError, OptimistError
from optimist_core.memory import require_memory

MAX_TASKS_PER_CASE = 1000
MAX_TASKS_OUT, MIN_TASKS_OUT, MAX_BYTES_OUT = 4096, 16, 2**30
"""A task carries its model there and its numbers back, so large ones are sent fewer at a time."""
SECONDS_TO_CONNECT = 10

Played = tuple[Batch | None, list[Failure]]


class ImportedCode(NamedTuple):
    """What a worker imports for itself. The rest of a case travels by value."""

    optimist: str
    names: frozenset[str]
    modules: tuple[tuple[str, str | None, str | None], ...]
    """Each one's name, the digest of its file, and that of its definitions if it is loaded."""


@contextlib.contextmanager
def connected(executor: Executor | str) -> Iterator[Executor]:
    """Text is the address of a Dask scheduler."""
    if isinstance(executor, Executor):
        yield executor
        return
    if not isinstance(executor, str) or not executor.strip():
        raise InputError(
            "executor should be a concurrent.futures executor, such as client.get_executor(), "
            f"or the address of a Dask scheduler, got {executor!r}"
        )
    try:
        dask = importlib.import_module("distributed")
    except ModuleNotFoundError:
        raise InputError(
            "a scheduler needs Dask, which comes with the extra optimist[dask]"
        ) from None
    try:
        client = dask.Client(executor, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {executor!r}: {error}") from None
    with client:
        try:
            yield client.get_executor(pure=False)
        except dask.KilledWorker as error:
            raise OptimistError(f"one run was on several workers that died: {error}") from None


def play_on(
    executor: Executor, wanted: Mapping[Case, Sequence[int]], progress: bool
) -> Generator[tuple[Case, Batch], None, None]:
    """Yield batches in the order in which they finish. FailedRunsError may follow the last."""
    # As bytes, since an executor's own pickler may not know a class from a file or a notebook.
    packed = {case: pack(case) for case in wanted}
    code = {case: imported_code(case) for case in wanted}
    size = {
        case: min(math.ceil(len(indices) / MAX_TASKS_PER_CASE), most_runs_in_a_batch(case))
        for case, indices in wanted.items()
    }
    tasks = ((c, v[i : i + size[c]]) for c, v in wanted.items() for i in range(0, len(v), size[c]))
    largest = max((len(packed[c]) + size[c] * c.bytes_per_run for c in wanted), default=1)
    room = min(MAX_TASKS_OUT, max(MIN_TASKS_OUT, MAX_BYTES_OUT // largest))
    versions, failures = installed_versions(), []
    out: dict[Future[Played], tuple[Case, int]] = {}
    finished: queue.SimpleQueue[Future[Played]] = queue.SimpleQueue()
    steps = sum(len(indices) * case.settings.horizon for case, indices in wanted.items())
    try:
        with progress_bar("all runs", steps, progress) as bar:
            while True:
                for case, indices in itertools.islice(tasks, room - len(out)):
                    future = executor.submit(work, packed[case], indices, versions, code[case])
                    out[future] = case, len(indices)
                    future.add_done_callback(finished.put)
                if not out:
                    break
                future = finished.get()
                (case, runs), (batch, failed) = out.pop(future), future.result()
                bar.update(runs * case.settings.horizon)
                failures += failed
                if batch is not None:
                    yield case, batch
    except (BrokenExecutor, CancelledError) as error:
        raise OptimistError(f"the executor stopped before the runs ended: {error!r}") from error
    finally:
        for future in out:
            future.cancel()
    if failures:
        raise FailedRunsError(failures)


def work(
    packed: bytes, indices: Sequence[int], versions: dict[str, str], code: ImportedCode
) -> Played:
    """Play these runs in a worker."""
    for difference in differences(versions):
        raise InputError(f"a worker should have the caller's versions, but has {difference}")
    _require_same_code(code, len(sys.modules))
    played = play(unpacked(packed), indices, 1, lambda steps: None)
    _require_same_code(code, len(sys.modules))  # a learner can import a module at any step
    return played


@functools.lru_cache(maxsize=4)
def unpacked(packed: bytes) -> Case:
    """Kept, so that a worker compiles a user's functions once for each case."""
    case = cast(Case, cloudpickle.loads(packed))
    require_memory(f"a worker playing {case}", playing_bytes(case, 1))
    return case


def imported_code(case: Case) -> ImportedCode:
    """The caller's side of the comparison."""
    reach = Reach([code_of(case.job.algorithm), dict(case.job.continuum or {})])
    found = [(module, *_digests(module, reach.names)) for module in reach.files]
    return ImportedCode(SOURCES, frozenset(reach.names), tuple(found))


@functools.lru_cache(maxsize=64)
def _require_same_code(callers: ImportedCode, modules_loaded: int) -> None:
    require_unedited()
    other = ["optimist"] if callers.optimist != SOURCES else []
    for module, file, definitions in callers.modules:
        if module in sys.modules:
            here = _digests(module, callers.names)
            if here != (file, definitions or here[1]):
                other.append(module)
    if other:
        raise InputError(
            f"a worker should have the caller's code, but its {other[0]!r} differs; "
            "give both the same files, and restart whichever was started before an edit"
        )


_first_seen: dict[str, tuple[object, str | None]] = {}


def _digests(module: str, names: Collection[str]) -> tuple[str | None, str | None]:
    """A process keeps what it imported, whatever happens to the file later."""
    if module not in sys.modules:
        return modules.digest_of_module(module), None
    spec = sys.modules[module].__spec__  # a reload makes a new one
    if module not in _first_seen or _first_seen[module][0] is not spec:
        _first_seen[module] = spec, modules.digest_of_module(module)
    if modules.kind_of(module) != "own":
        return _first_seen[module][1], None
    changing = modules.names_in(modules.compiled(module)[0], "STORE_GLOBAL")
    members = {
        name: _definition(member, module)
        for name, member in sorted(vars(sys.modules[module]).items())
        if name not in changing and (name in names or callable(member))
    }
    return _first_seen[module][1], fingerprint([item for item in members.items() if item[1]])


def _definition(member: object, module: str) -> list[object]:
    """Only code and constants: other data can change as a learner plays."""
    if isinstance(member, int | float):
        return [member]
    if getattr(member, "__module__", None) != module:
        return []
    members = list(vars(member).values()) if isinstance(member, type) else [member]
    return [one.__code__ for one in members if isinstance(one, FunctionType)]
