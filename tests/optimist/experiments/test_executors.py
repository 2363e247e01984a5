import json
import multiprocessing
import socket
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import LocalCluster

from optimist import InputError, OptimistError
from optimist.experiments import executors
from optimist.experiments.run import experiment
from optimist.storage.reading import load

GRID = {
    "algorithms": ["ucrl2", "mine.py:Mortal"],
    "environments": "riverswim",
    "horizon": 200,
    "runs": 6,
}


def one_process():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def test_threads_with_several_runs_in_a_task_and_few_tasks_out(monkeypatch, assert_same):
    monkeypatch.setattr(executors, "MAX_TASKS_PER_CASE", 4)
    monkeypatch.setattr(executors, "MAX_TASKS_OUT", 2)
    with ThreadPoolExecutor(2) as executor:
        assert_same(experiment(**GRID, executor=executor), experiment(**GRID))


def test_a_process_pool_that_breaks_is_resumed(assert_same):
    Path("poison").touch()
    with one_process() as executor, pytest.raises(OptimistError, match="executor stopped"):
        experiment(**GRID, executor=executor, out="out")
    assert [len(result.regret) for result in load("out")] == [6, 3]
    with one_process() as executor:
        assert_same(experiment(**GRID, executor=executor, out="out"), experiment(**GRID))


def test_dask_survives_a_worker_killed_in_mid_run(shell, assert_same, tmp_path):
    local = experiment(**GRID)
    Path("poison").touch()
    with LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path / "dask"),
    ) as cluster:
        line = "run ucrl2 mine.py:Mortal --env riverswim --horizon 200 --runs 6 --out out --json"
        report = json.loads(shell(f"{line} --scheduler {cluster.scheduler_address}"))
    assert not Path("poison").exists()
    assert [entry["regret"] for entry in report["results"]] == [
        result.regret[:, -1].tolist() for result in local
    ]
    assert_same(load("out"), local)


def test_a_worker_with_other_versions_is_refused(monkeypatch):
    other = executors.installed_versions() | {"numpy": "1.0"}
    monkeypatch.setattr(executors, "installed_versions", lambda: other)
    with ThreadPoolExecutor(1) as executor, pytest.raises(InputError, match=r"in place of 1\.0"):
        experiment(**GRID, executor=executor)


def test_a_scheduler_that_does_not_answer(shell, monkeypatch):
    monkeypatch.setattr(executors, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        message = shell(f"run ucrl2 --env riverswim --out out --scheduler {address}", status=2)
    assert "cannot reach a Dask scheduler" in message
    assert not Path("out").exists()


def test_what_is_no_executor_is_refused():
    with pytest.raises(InputError, match="get_executor"):
        experiment(**GRID, executor=4)
