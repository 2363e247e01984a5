"""What runs beside a subject. A new interpreter imports this, so it imports little."""

import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from optimist_core.arrays import Floats

Note = Callable[..., None]
"""A job calls this before each call to the subject, with up to three numbers that describe it."""
Variables = dict[str, dict[str, bytes]]
"""Pickled global variables, by module and name."""

is_loading = False
"""Whether this process is importing a subject's modules, which may themselves start an audit."""


class BadAnswer(Exception):
    """A subject returned something of the wrong form."""


class Stopped(BaseException):
    """Is raised in a thread whose audit is over."""


def serve_copy(pipe: Connection, notes_path: str) -> None:
    """The body of the new process. It first says whether it could rebuild the subject."""
    global is_loading
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    packed, variables = pipe.recv()
    is_loading = True
    try:
        pickle.loads(packed)
        _restore(variables)
    except BaseException:
        pipe.send(False)
        return
    is_loading = False
    pipe.send(True)
    serve(pipe, np.memmap(notes_path, np.float64, "r+"), lambda: pickle.loads(packed))


def _restore(variables: Variables) -> None:
    for module in variables.keys() & sys.modules.keys():
        for name, value in variables[module].items():
            setattr(sys.modules[module], name, pickle.loads(value))


def serve(pipe: Connection, table: Any, make_subject: Callable[[], object]) -> None:
    """Run jobs until the pipe closes. `table` holds the number of notes, and the last one."""
    notes, subject = memoryview(table), make_subject()

    def note(first: float = 0, second: float = 0, third: float = 0) -> None:
        notes[0], notes[1], notes[2], notes[3] = notes[0] + 1, first, second, third  # type: ignore[call-overload]

    with suppress(EOFError, OSError, Stopped), pipe:
        while True:
            job, arguments, afresh = pipe.recv()
            subject = make_subject() if afresh else subject
            note()
            try:
                pipe.send((None, job(subject, note, *arguments)))
            except Stopped:
                return
            except BaseException as error:  # a subject may call sys.exit
                pipe.send((_describe(error), None))


def _describe(error: BaseException) -> str:
    if isinstance(error, BadAnswer):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"raised {error!r:.200} in {os.path.basename(place.filename)}, line {place.lineno}"


def as_arrays(answer: object) -> list[Floats]:
    """The items of an answer, or BadAnswer unless they are finite numbers."""
    items = answer if isinstance(answer, tuple) else (answer,)
    try:
        arrays = [np.array(item, dtype=np.float64) for item in items]
    except (TypeError, ValueError):
        arrays = []
    if not arrays or not all(np.isfinite(array).all() for array in arrays):
        raise BadAnswer(f"returned {answer!r:.200}, which is not made of finite numbers")
    return arrays


def call(function: Callable[..., object], note: Note, arguments: tuple[Any, ...]) -> list[Floats]:
    return as_arrays(function(*arguments))
