"""Call a subject in a forked process, so that its crash or its hang is not ours."""

import multiprocessing
import os
import signal
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, Self, TypeVar

from optimist_core.errors import InputError

Answer = TypeVar("Answer")
Note = Callable[..., None]
"""A job calls this before each call to the subject, with up to three numbers that describe it."""

SECONDS_BETWEEN_LOOKS = 0.05


class SubjectFailed(Exception):
    def __init__(self, kind: str, what: str, note: list[float]) -> None:
        super().__init__(what)
        self.kind, self.what, self.note = kind, what, note


class SubjectProcess:
    """`timeout` is the number of seconds that may pass between two notes."""

    def __init__(self, subject: object, timeout: float) -> None:
        if "fork" not in multiprocessing.get_all_start_methods():
            raise InputError("a part or a live learner needs a system with fork; audit a trace")
        self.subject, self.timeout = subject, timeout
        self._notes = memoryview(multiprocessing.RawArray("d", 4)).cast("B").cast("d")
        self._process: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None

    def run(self, job: Callable[..., Answer], *arguments: object) -> Answer:
        """`job(subject, note, *arguments)`, or SubjectFailed."""
        if self._process is None:
            self._pipe, far_end = multiprocessing.Pipe()
            fork = multiprocessing.get_context("fork")
            self._process = fork.Process(target=self._serve, args=(far_end,))
            self._process.start()
            far_end.close()
        self._pipe.send((job, arguments))
        self._wait()
        try:
            failure, answer = self._pipe.recv()
        except (EOFError, ConnectionError):
            raise self._ended() from None
        if failure is not None:
            raise SubjectFailed("crash", failure, list(self._notes[1:]))
        return answer  # type: ignore[no-any-return]

    def _wait(self) -> None:
        notes, since = self._notes[0], time.monotonic()
        while not self._pipe.poll(SECONDS_BETWEEN_LOOKS):
            if not self._process.is_alive():
                raise self._ended()
            if self._notes[0] != notes:
                notes, since = self._notes[0], time.monotonic()
            elif time.monotonic() - since > self.timeout:
                self.__exit__()
                what = f"gave no answer within the timeout of {self.timeout:g} s"
                raise SubjectFailed("hang", what, list(self._notes[1:]))

    def _ended(self) -> SubjectFailed:
        self._process.join(self.timeout)
        what = f"ended its process with status {self._process.exitcode}"
        self.__exit__()
        return SubjectFailed("crash", what, list(self._notes[1:]))

    def _serve(self, pipe: Connection) -> None:
        self._pipe.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
        while True:
            try:
                job, arguments = pipe.recv()
            except EOFError:
                return
            try:
                pipe.send((None, job(self.subject, self._note, *arguments)))
            except BaseException as error:  # a subject may call sys.exit
                pipe.send((_describe(error), None))

    def _note(self, first: float = 0, second: float = 0, third: float = 0) -> None:
        notes = self._notes
        notes[0], notes[1], notes[2], notes[3] = notes[0] + 1, first, second, third


class BadAnswer(Exception):
    """A subject returned something of the wrong form."""


def _describe(error: BaseException) -> str:
    if isinstance(error, BadAnswer):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"raised {error!r:.200} in {os.path.basename(place.filename)}, line {place.lineno}"
