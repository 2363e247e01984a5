import subprocess
import sys
import threading
import time

import pytest

from optimist import audit
from optimist_verification.audit.isolation import SubjectProcess

SCRIPT = """
import os
from concurrent.futures import ThreadPoolExecutor
import numba, numpy as np
from optimist import audit
import settings

del os.fork
print("started")
settings.MOVED = 0.5

@numba.njit(parallel=True)
def total(x):
    result = 0.0
    for i in numba.prange(len(x)):
        result += x[i]
    return result

class InNotebook:
    def __call__(self, centre, radius, values):
        return total(settings.best_law(centre, radius, values) * values)

pool = ThreadPoolExecutor(2)
pool.submit(total, np.ones(3)).result()
for subject in (InNotebook(), lambda *case: pool.submit(settings.best_law, *case).result()):
    print(audit.maximiser(subject, "l1", examples=30).verdict)
print(audit.maximiser(lambda *_: os._exit(7), "l1").findings[0].message)
"""
SETTINGS = """
import numpy as np
MOVED = 1.0

def best_law(centre, radius, values):
    law, order = centre.copy(), np.argsort(values)
    law[order[-1]] = min(1, law[order[-1]] + MOVED * radius)
    for state in order[:-1]:
        law[state] = max(0, law[state] - (law.sum() - 1))
    return law
"""


def output_of(folder, *arguments):
    options = {"cwd": folder, "capture_output": True, "text": True, "timeout": 200}
    done = subprocess.run([sys.executable, *arguments], check=False, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_a_script_with_threads_a_changed_setting_and_no_main_guard(tmp_path):
    (tmp_path / "settings.py").write_text(SETTINGS)
    (tmp_path / "script.py").write_text(SCRIPT)
    expected = ["started", "consistent", "consistent", "it ended its process with status 7"]
    assert output_of(tmp_path, "script.py") == expected


def test_a_module_that_audits_itself_when_imported(tmp_path):
    last = "from optimist import audit\nprint(audit.maximiser(best_law, 'l1', examples=30).verdict)"
    (tmp_path / "settings.py").write_text(SETTINGS.replace("1.0", "0.5") + last)
    assert output_of(tmp_path, "-c", "import settings") == ["consistent"]


@pytest.mark.parametrize("kind", ["hang", "crash"])
def test_a_subject_that_cannot_be_copied_may_fail_too(kind):
    lock, before = threading.Lock(), set(threading.enumerate())

    def subject(*_):
        with lock:
            while kind == "hang":
                time.sleep(0.01)
            sys.exit(1)

    [finding] = audit.maximiser(subject, "l1", timeout=0.5 if kind == "hang" else 30).findings
    assert finding.kind == kind
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()


def test_an_audit_that_cannot_start_its_subject_gives_no_verdict(monkeypatch):
    errors = iter([OSError("too many open files")])

    def fail(*_):
        raise next(errors, MemoryError())

    monkeypatch.setattr(SubjectProcess, "_start_process", fail)
    with pytest.raises(ExceptionGroup) as raised:
        audit.maximiser(lambda *_: 0.0, "l1")
    assert raised.group_contains(OSError, match="too many open files")
