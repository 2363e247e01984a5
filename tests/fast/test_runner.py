import os
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest

import optimist
from optimist_core.task import PlanningRules
from optimist_fast import runner
from optimist_fast.compiling import Abandoned
from optimist_fast.planners.acceleration import new_acceleration
from optimist_verification.subjects import unscored_job


def test_an_interrupt_ends_the_worker_threads():
    def interrupt(steps):
        if steps:
            raise KeyboardInterrupt

    before = set(threading.enumerate())
    job = unscored_job(optimist.UCRL2(), optimist.riverswim(), 10**12, seed=0)
    with pytest.raises(KeyboardInterrupt):
        runner.run_all(job, range(50), 2, interrupt)
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()


def test_a_planner_can_be_abandoned_in_mid_plan():
    swap = optimist.MDP([[[0, 1]], [[1, 0]]], [[1], [0]])
    job = unscored_job(optimist.UCRL2(), swap, 10**6, seed=0)
    run = runner.run_factory(
        replace(job, rules=PlanningRules(damping=0.0, max_sweeps=10**15))
    ).start(0)
    plan = run.learner.plan._replace(acceleration=new_acceleration(0))
    run.learner = run.learner._replace(plan=plan, precision_power=np.inf)  # never met after time 1
    episodes = run.episodes()
    next(episodes)
    threading.Timer(0.1, run.abandon).start()
    with pytest.raises(Abandoned):
        next(episodes)


def test_a_planner_that_does_not_stop_fails_the_run():
    job = unscored_job(optimist.UCRL2(), optimist.riverswim(), 10**6, seed=0)
    with pytest.raises(optimist.PlanningError, match="did not stop"):
        runner.run_all(replace(job, rules=PlanningRules(max_sweeps=2)), range(3), 2, print)


def test_progress_adds_up_to_all_steps():
    reports, job = [], unscored_job(optimist.UCRL2(), optimist.riverswim(), 10**7, seed=0)
    runner.run_all(job, range(5), 2, reports.append)
    assert sum(reports) == 5 * 10**7
    assert min(reports) >= 0


def test_an_edit_to_a_kernel_in_another_file_reaches_the_cached_caller(tmp_path):
    package = tmp_path / "planted"
    package.mkdir()
    header = "from optimist_fast.compiling import entry, kernel\n"
    caller = "from planted.inner import value\n@entry\ndef outer():\n    return value()\n"
    (package / "__init__.py").write_text(header + caller)
    script = "import logging, planted; logging.basicConfig(level='INFO'); print(planted.outer())"

    def call(value):
        (package / "inner.py").write_text(f"{header}@kernel\ndef value():\n    return {value}\n")
        done = subprocess.run(
            [sys.executable, "-B", "-c", script],
            cwd=tmp_path,
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
            capture_output=True,
            text=True,
            check=True,
        )
        return int(done.stdout), "Compiling" in done.stderr

    assert [call(1), call(1), call(2)] == [(1, True), (1, False), (2, True)]
