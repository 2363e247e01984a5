"""Add to a results folder, safely against a kill, a full disk and other writers.

A file is written under one temporary name, flushed to the disk and then renamed, all under a lock
that dies with its process. So a file is whole or absent. Two writers may both play a run, and then
store equal numbers for it. A writer stops if another has since taken the folder for other code.
"""

import contextlib
import io
import logging
import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from optimist.cases import Batch, Case
from optimist.reporting.results import FailedRunsError
from optimist.storage import modules
from optimist.storage.manifest import Manifest, Place, as_arrays, describe
from optimist.storage.reading import MANIFEST, Folder
from optimist.versions import differences, require_unedited
from optimist_core.errors import InputError

Play = Callable[[Mapping[Case, Sequence[int]]], Generator[tuple[Case, Batch], None, None]]

TOLERANCE = 1e-11
"""Per step, as a share of the gain and the regret: the optimal gain is solved afresh."""


class OpenFolder(Folder):
    """Starts the folder, or checks that it holds this experiment and copies its runs to `gathered`.

    If the code may have changed, the stored runs are given to `play` and compared.
    """

    def __init__(self, path: Path, gathered: Mapping[Case, Batch], play: Play) -> None:
        require_unedited()
        asked, files = describe(list(gathered))
        if not os.path.exists(path / MANIFEST):
            _start(path, asked)
        super().__init__(path)
        self.asked, self._modules_loaded, self._manifest_seen = asked, 0, b""
        self._to_import = {m: d for m, d in files.items() if m not in sys.modules}
        if difference := asked.difference_from(self.manifest):
            raise _other_experiment(path, difference)
        for case, whole in gathered.items():
            self.fill(case.place, whole)
        if adding := any(whole.missing() for whole in gathered.values()):
            # Our own version is judged by the runs that it gives.
            libraries = self.manifest.versions | {"optimist": asked.versions["optimist"]}
            for difference in differences(libraries):
                raise InputError(
                    f"runs added to {str(path)!r} would use {difference}; use another folder"
                )
        if asked.code != self.manifest.code:
            self._adopt(gathered, play, adding)
        if asked.runs > self.manifest.runs:
            with _locked(path):
                stored = Folder(path).manifest
                stored.runs = max(asked.runs, stored.runs)
                _write_manifest(path, stored)
        for case in gathered:
            file = self.model_file(case.place[0])
            if case.job.continuum is None and not file.exists():
                with _locked(path):
                    _write(path, file, _packed(as_arrays(case.job.mdp)))

    def save(self, place: Place, batch: Batch) -> None:
        """Store finished runs as one archive."""
        file = self.runs_of(place) / f"{batch.run[0]:06d}-{batch.run[-1]:06d}-{len(batch.run)}.npz"
        content = _packed({"key": self.manifest.key(place), **batch._asdict()})
        self._require_unedited()
        with _locked(self.path):
            if self._manifest_seen != (seen := (self.path / MANIFEST).read_bytes()):
                if Folder(self.path).manifest.code != self.asked.code:
                    raise self._used_by_other_code()
                self._manifest_seen = seen
            _write(self.path, file, content)

    def _adopt(self, cases: Iterable[Case], play: Play, adding: bool) -> None:
        """Record the present code as the folder's, if it gives every stored run."""
        asked, archives = self.asked, self._archives()
        self.manifest = Folder(self.path).manifest  # it counts the runs of all those archives
        changed = [c for c in cases if asked.code_at(c.place) != self.manifest.code_at(c.place)]
        stored = {case: case.blank(self.manifest.runs) for case in changed}
        for case, whole in stored.items():
            self.fill(case.place, whole)
            if (whole.run >= 0).any() and (edit := asked.plain_edit_of(self.manifest, case.place)):
                raise _other_experiment(self.path, edit)
        if difference := self._replay(stored, play):
            raise InputError(
                f"{str(self.path)!r} holds runs that the present code does not give: {difference}. "
                "The folder is unchanged, and can still be loaded; "
                "undo the edit or use another folder"
            )
        self._require_unedited()
        if not adding and not os.access(self.path, os.W_OK):
            return
        with _locked(self.path):
            latest = Folder(self.path).manifest
            if latest.code != asked.code:
                if (latest.code, self._archives()) != (self.manifest.code, archives):
                    raise self._used_by_other_code()
                _write_manifest(self.path, latest.with_code_of(asked))

    def _replay(self, stored: Mapping[Case, Batch], play: Play) -> str | None:
        """Play every stored run again, up to the first difference."""
        held = {case: whole.run[whole.run >= 0].tolist() for case, whole in stored.items()}
        if count := sum(map(len, held.values())):
            logging.getLogger("optimist").info(
                f"The code may have changed since {str(self.path)!r} was written; "
                f"playing {count:,} of its runs again to compare them."
            )
        try:
            # One run of each case comes first, as most edits show there.
            for part in (slice(1), slice(1, None)):
                wanted = {case: runs[part] for case, runs in held.items() if runs[part]}
                with contextlib.closing(play(wanted)) as played:
                    for case, batch in played:
                        rates = np.abs(batch.regret / case.job.times).max(axis=1, keepdims=True)
                        slack = TOLERANCE * (abs(case.optimal_gain) + rates) * case.job.times
                        if found := batch.difference_from(stored[case], 0, slack):
                            return f"for {case}, {found}"
        except FailedRunsError as error:
            return str(error)
        return None

    def _archives(self) -> set[Path]:
        return set(self.path.glob("runs/*/*.npz"))

    def _require_unedited(self) -> None:
        """An edit reaches a process only when it imports the file."""
        if self._modules_loaded == len(sys.modules):
            return
        require_unedited()
        for module, digest in self._to_import.items():
            if module in sys.modules and modules.digest_of_module(module) != digest:
                raise InputError(
                    f"{module!r} was edited during the experiment; runs that were saved are kept"
                )
        self._to_import = {m: d for m, d in self._to_import.items() if m not in sys.modules}
        self._modules_loaded = len(sys.modules)

    def _used_by_other_code(self) -> InputError:
        return InputError(
            f"a process with other code is using {str(self.path)!r}; runs that were saved are kept"
        )


def _other_experiment(path: Path, difference: str) -> InputError:
    return InputError(f"{str(path)!r} holds an experiment with {difference}; use another folder")


def _start(path: Path, manifest: Manifest) -> None:
    refusal = f"a results folder should be new or empty, but {str(path)!r}"
    if os.path.isfile(path):
        raise InputError(f"{refusal} is a file")
    with _writing(path):
        path.mkdir(parents=True, exist_ok=True)
        others = sorted(name for name in os.listdir(path) if not name.startswith("."))
    if others and not (path / MANIFEST).exists():
        raise InputError(f"{refusal} holds {others[0]!r}")
    with _locked(path):
        if not (path / MANIFEST).exists():
            _write_manifest(path, manifest)


def _write_manifest(path: Path, manifest: Manifest) -> None:
    _write(path, path / MANIFEST, f"{manifest.model_dump_json(indent=1)}\n".encode())


def _packed(arrays: Mapping[str, Any]) -> bytes:
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    return content.getvalue()


def _write(folder: Path, file: Path, content: bytes) -> None:
    partial = folder / ".partial"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    with _writing(folder), FileLock(folder / ".lock"):
        yield


@contextlib.contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot write to {str(folder)!r}: {error.strerror}; runs that were saved are kept"
        ) from None
