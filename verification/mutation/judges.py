"""Run the repository's tests in forked children, each generated case of a claim on its own.

A *judge* is a whole test, or one case that a test hands to `for_all` or to `same_trajectory`. A
survey of the unmutated code notes the lines that each judge runs and how long it takes.
"""

import contextlib
import itertools
import linecache
import os
import pickle
import resource
import signal
import sys
import threading
import time
from dataclasses import dataclass

from optimist_verification import claim

SURVEY_SECONDS = 2.0
"""A judge that needs longer is not used, and no more cases are drawn for one call after it."""
MEMORY_BYTES = 2**33


@dataclass(frozen=True, eq=False)
class Judge:
    name: str
    test: str
    seconds: float
    lines: frozenset
    """The file, the function and the text of each, so that most edits leave them valid."""
    call: int | None = None
    case: bytes = b""


class _Finished(BaseException):
    pass


class _Cases:
    """Stands between the claims and their cases. `handle` is set in each child."""

    handle = None
    draw = staticmethod(claim.for_all)

    @classmethod
    def install(cls):
        claim.PHASES[1:] = []
        claim.for_all = lambda cases, check, examples, seed: cls.handle(
            check, lambda each: cls.draw(cases, each, examples, seed)
        )
        from optimist_verification.claims import agreement

        compare = agreement.same_trajectory
        agreement.same_trajectory = lambda job: cls.handle(
            lambda _: compare(job), lambda each: each(None)
        )


split_claims = _Cases.install


def in_child(work):
    """Returns what `work` passed to its argument, and the signal that ended it, or 0."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            with open(writing, "wb", buffering=0) as pipe:
                work(lambda message: pipe.write(pickle.dumps(message)))
        finally:
            os._exit(0)
    os.close(writing)
    messages = []
    with open(reading, "rb") as pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            messages.append(pickle.load(pipe))
    return messages, -os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def allow(seconds):
    """End this process after so much more CPU time, or if it only waits."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.alarm(300)


def survey(item, files):
    """The judges in a test. None are taken from a test that fails."""
    messages, _ = in_child(lambda send: _Survey(item, files, send).run())
    return [] if None in messages else messages


def run(judge, item):
    """Raises what the test raises."""
    calls = itertools.count()

    def handle(check, draw):
        if next(calls) == judge.call:
            check(pickle.loads(judge.case))
            raise _Finished
        return 0

    _Cases.handle = handle
    with contextlib.suppress(_Finished):
        _run_test(item)


def _run_test(item):
    try:
        item.ihook.pytest_runtest_setup(item=item)
        item.runtest()
    finally:
        item.ihook.pytest_runtest_teardown(item=item, nextitem=None)
        item._initrequest()  # so that it can run again


class _Survey:
    def __init__(self, item, files, send):
        self.item, self.files, self.send = item, files, send
        self.calls = 0

    def run(self):
        _Cases.handle = self._handle
        try:
            judge = self._watch(self.item.nodeid, lambda: _run_test(self.item))
            if not self.calls:
                self.send(Judge(*judge))
        except BaseException:
            self.send(None)

    def _handle(self, check, draw):
        call, numbers, start = self.calls, itertools.count(), time.process_time()
        self.calls += 1
        sys.settrace(None)
        allow(5 * SURVEY_SECONDS)

        def watch_case(case):
            stored, name = pickle.dumps(case), f"{self.item.nodeid} {call}.{next(numbers)}"
            judge = self._watch(name, lambda: check(case), 5 * SURVEY_SECONDS)
            self.send(Judge(*judge, call, stored))
            if time.process_time() - start > SURVEY_SECONDS:
                raise _Finished

        with contextlib.suppress(_Finished):
            draw(watch_case)
        allow(SURVEY_SECONDS)
        return next(numbers)

    def _watch(self, name, work, limit=SURVEY_SECONDS):
        seen = set()

        def on_line(frame, event, argument):
            code = frame.f_code
            seen.add((code.co_filename, code.co_qualname, frame.f_lineno))
            return on_line

        def on_call(frame, event, argument):
            return on_line if frame.f_code.co_filename in self.files else None

        threading.settrace(on_call)
        sys.settrace(on_call)
        allow(limit)
        start = time.process_time()
        work()
        sys.settrace(None)
        lines = frozenset(self._describe(*place) for place in seen if place[-1])
        return name, self.item.nodeid, time.process_time() - start, lines

    def _describe(self, file, function, line):
        text = linecache.getline(file, line).strip()
        function = function.partition(".<")[0]
        return sys.intern(f"{self.files[file]}\t{function}\t{text}")
