"""What differs when numba has compiled a learner's class. Nothing here loads numba first."""

import contextlib
import functools
import inspect
import linecache
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from optimist.custom.mistakes import method_of, mistake
from optimist_core.errors import InputError

PLACE = re.compile(r'File "([^"]+)", line (\d+)')
PREAMBLE = ("Failed in", "- Resolution failure", "Internal error")


def is_jitclass(candidate: object) -> bool:
    """Whether it is such a class."""
    return isinstance(candidate, type) and type(candidate).__name__ == "JitClassType"


def is_compiled(learner: object) -> bool:
    """Whether it is an instance of one."""
    return hasattr(learner, "_numba_type_")


def definition(jitclass: Any) -> tuple[type, dict[str, Any]]:
    """The class as it was written, and the types of its fields."""
    return jitclass.__base__, dict(jitclass.class_type.struct)


def signature_of(source: Callable[..., Any]) -> inspect.Signature:
    """A jitclass's own is (*args, **kwargs)."""
    if isinstance(source, functools.partial) and is_jitclass(source.func):
        source = functools.partial(definition(source.func)[0], *source.args, **source.keywords)
    return inspect.signature(definition(source)[0] if is_jitclass(source) else source)


def compile_methods(learner: Any) -> None:
    """Ahead of the loop, whose errors are about its own code, and which would round a float."""
    from numba import types

    kind = learner._numba_type_
    play, update, whole = kind.jit_methods["play"], kind.jit_methods["update"], types.int64
    returned = play.get_call_template((kind, whole), {})[0].cases[0].return_type
    update.get_call_template((kind, whole, whole, types.float64, whole), {})
    if not isinstance(returned, types.Integer | types.Boolean):
        message = f"play should always return an integer, but {kind.classname} returns {returned}"
        raise mistake(method_of(learner, "play"), message)


@contextlib.contextmanager
def naming_what_numba_refuses(learner: object) -> Iterator[None]:
    """Cut numba's report, which runs through its own code and ours, to the cause and the line."""
    try:
        yield
    except Exception as error:
        reported = type(error).__module__ == "numba.core.errors"
        cause = _reported_cause(str(error)) if reported else _crash_cause(error)
        if cause is None:
            raise
        raise InputError(f"numba cannot compile {learner}: {cause}") from error


def _reported_cause(report: str) -> str:
    report = re.sub(r"\x1b\[[\d;]*m", "", report)
    lines = [line.strip() for line in report.partition("\nDuring:")[0].splitlines()]
    lines = [line for line in lines if line and not line.startswith(PREAMBLE)]
    cause = " ".join(lines[:2] if lines and lines[0].endswith(":") else lines[:1])
    places = [(file, int(line)) for file, line in PLACE.findall(report) if _is_users(file)]
    return cause + (_quoted(*places[0]) if places else "")


def _crash_cause(error: Exception) -> str | None:
    """numba gives no report for some mistakes, such as an array field of the wrong type."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    places = [f.f_locals["self"].loc for f in frames if f.f_code.co_name == "lower_inst"]
    places = [place for place in places if _is_users(place.filename)]
    if not places:
        return None
    cast, cause = frames[-1].f_locals, repr(error)
    if {"fromty", "toty"} <= cast.keys():
        cause = f"a value of type {cast['fromty']} stands where {cast['toty']} is declared"
    return cause + _quoted(places[-1].filename, places[-1].line)


def _quoted(file: str, line: int) -> str:
    code = linecache.getline(file, line).strip()
    return f" ({file}, line {line}{code and ': '}{code})"


def _is_users(file: str) -> bool:
    return file != "<string>" and not {"numba", "optimist_fast"} & {*Path(file).parts}


@contextlib.contextmanager
def seeding_numba(rng: np.random.Generator) -> Iterator[None]:
    """In compiled code `random` and `np.random` are numba's own, with a state for each thread."""
    if "numba" not in sys.modules:
        yield
        return
    helpers = sys.modules["numba._helperlib"]
    pointers = helpers.rnd_get_py_state_ptr(), helpers.rnd_get_np_state_ptr()
    before = [helpers.rnd_get_state(pointer) for pointer in pointers]
    for pointer in pointers:
        helpers.rnd_seed(pointer, rng.bytes(16))
    try:
        yield
    finally:
        for pointer, state in zip(pointers, before, strict=True):
            helpers.rnd_set_state(pointer, state)
