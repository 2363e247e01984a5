import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import optimist
from optimist import InputError
from optimist.experiments import engines as playing
from optimist.experiments import memory as footprint
from optimist.experiments.plan import plan
from optimist.experiments.run import run_cells
from optimist_core import memory


def planned(algorithm, environment, runs, engine="fast"):
    return plan(algorithm, environment, 1, runs=runs, seed=0, delta=0.05, engine=engine, jobs=2)


def peak_bytes(cells):
    optimist.run(cells[0].job.algorithm, "garnet:states=300", 1, 1)  # loads the compiled code
    tracemalloc.start()
    try:
        run_cells(cells, False, None, None, False)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_results_are_held_once(monkeypatch):
    monkeypatch.setattr(playing, "MAX_BATCH_BYTES", 10**5)
    visits = 400 * 300 * 40 * 8
    assert visits < peak_bytes(planned("ucrl2", "garnet:states=300,actions=40", 400)) < 1.6 * visits


def test_the_estimate_covers_the_arrays_of_the_threads():
    cells = planned("ucrl2", "garnet:states=1000,branching=20", 6)
    assert 0.25 < peak_bytes(cells) / footprint.playing_bytes(cells[0], 2) < 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ucrl2 --env garnet:states=500 --runs 1e5", "results of 100,000 runs needs about 1.7"),
        ("psrl --env garnet:states=500,actions=20 --runs 64 --jobs 64", "jobs=64"),
        ("ucrl2 --env garnet:states=60 --engine reference", "playing ucrl2 on garnet"),
    ],
)
def test_refused_before_the_work(line, message, cli, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10**9)
    assert message in cli(f"run {line} --horizon 1 --out out", status=2)
    assert not Path("out").exists()


def test_small_work_is_not_refused_where_memory_is_short(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 5 * 10**7)
    assert optimist.run("ucrl2", "garnet:states=300", 9, 2).visits.sum() == 18


def test_workers_and_readers_check_their_own_memory(monkeypatch):
    optimist.run("ucrl2", "riverswim", 9, 2, out="out")
    cells = planned("ucrl2", "riverswim:states=5", 1)
    monkeypatch.setattr(memory, "ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "available_memory", lambda: 10**4)
    with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match="a worker playing ucrl2"):
        run_cells(cells, False, None, pool, False)
    monkeypatch.setattr(memory, "available_memory", lambda: 100)
    with pytest.raises(InputError, match="the results in 'out' needs"):
        optimist.load("out")


def test_a_model_with_too_many_states_is_refused_before_it_is_built():
    tracemalloc.start()
    try:
        with pytest.raises(optimist.InputError, match="number of states"):
            optimist.run("ucrl2", "garnet:states=2e6")
        assert tracemalloc.get_traced_memory()[1] < 10**8
    finally:
        tracemalloc.stop()
