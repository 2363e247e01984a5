import csv
import io
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import optimist
from optimist import InputError, PlanningError
from optimist.experiments import engines
from optimist.experiments.plan import plan
from optimist.experiments.run import experiment
from optimist_core.task import PlanningRules
from optimist_fast.runner import run_all

FRAGILE = """
from optimist import PlanningError


class Fragile:
    def __init__(self, rng, failing=(0, 2), error=PlanningError):
        self.rng, self.error = rng, error
        self.fails = rng.bit_generator.seed_seq.spawn_key[0] in failing

    def reset(self, state):
        pass

    def play(self, state):
        if self.fails:
            raise self.error("no plan")
        return self.rng.integers(2)

    def update(self, state, action, reward, next_state):
        pass


def sound(rng):
    return Fragile(rng, ())


def broken(rng):
    return Fragile(rng, range(99))


def buggy(rng):
    return Fragile(rng, [1], KeyError)
"""
LEARNERS = {"B": "fragile.py:broken", "F": "fragile.py:Fragile", "S": "fragile.py:sound"}


@pytest.fixture(autouse=True)
def fragile(in_a_folder_with_learners):
    Path("fragile.py").write_text(FRAGILE)


@pytest.mark.parametrize("elsewhere", [False, True])
def test_other_runs_finish_and_are_saved_on_every_resume(elsewhere):
    sound = optimist.run(LEARNERS["S"], "riverswim", 50, 4).regret
    for _ in range(2):
        with ThreadPoolExecutor(2) as pool, pytest.raises(PlanningError) as raised:
            experiment(LEARNERS, "riverswim", 50, 4, out="o", executor=pool if elsewhere else None)
        error = raised.value
        assert str(error).splitlines() == [
            "B on riverswim: runs 0, 1, 2, 3 failed (no plan)",
            "F on riverswim: runs 0, 2 failed (no plan)",
        ]
        partial, whole = error.results
        assert (whole.regret == sound).all()
        assert partial.regret.tolist() == sound[[1, 3]].tolist()
        assert "2 of 4 runs" in partial.caveats[0]
        assert set(error.results.frame().query("algorithm == 'F'").run) == {1, 3}
        assert [case.label for case in error.results.missing] == ["B"]
    stored = optimist.load("o")
    assert (stored["riverswim", "S"].regret == sound).all()
    assert "2 stored runs after it are left out" in stored.missing[1].reason


def test_a_compiled_planner_fails_only_its_own_runs(monkeypatch):
    options = {"runs": 12, "seed": 0, "delta": 0.05, "engine": "fast", "jobs": 2}
    [case] = plan("ucrl2", "riverswim", 20_000, **options)

    def hasty(sweeps):
        return replace(case.job, rules=PlanningRules(max_sweeps=sweeps))

    def fails(sweeps, index):
        try:
            run_all(hasty(sweeps), [index], 1, lambda steps: None)
        except PlanningError:
            return True
        return False

    sweeps = next(n for n in range(2, 1000) if not all(fails(n, i) for i in range(12)))
    failing = [index for index in range(12) if fails(sweeps, index)]
    cases = [replace(case, job=hasty(sweeps))]
    with monkeypatch.context() as patch:
        patch.setattr("optimist.experiments.run.plan", lambda *given, **settings: cases)
        with pytest.raises(PlanningError, match="ucrl2 on riverswim: run") as raised:
            experiment("ucrl2", "riverswim")
    error = raised.value
    assert [failure.run for failure in error.failures] == failing
    [result], others = error.results, sorted({*range(12)} - {*failing})
    assert result.run_indices.tolist() == others
    assert (result.regret == optimist.run("ucrl2", "riverswim", 20_000, 12).regret[others]).all()
    assert pickle.loads(pickle.dumps(error)).failures == error.failures


def test_the_command_prints_what_finished_and_exits_with_1(shell, capsys):
    line = "run fragile.py:broken fragile.py:sound --env riverswim --horizon 9 --runs 2 --quiet"
    assert "broken on riverswim has no result: runs 0, 1 failed" in (text := shell(line, 1))
    assert "\nsound " in text
    report = json.loads(shell(f"{line} --json", 1))
    assert [entry["label"] for entry in report["results"] + report["missing"]] == [
        "sound",
        "broken",
    ]
    nothing = json.loads(shell(f"{line.replace(' fragile.py:sound', '')} --json", 1))
    assert (nothing["results"], nothing["runs"]) == ([], 2)


def test_other_failures_say_where_they_happened(monkeypatch):
    with pytest.raises(KeyError, match="in run 1 of buggy on riverswim"):
        experiment("fragile.py:buggy", "riverswim", 9, 3)

    def unsolved(mdp):
        raise PlanningError("no end")

    monkeypatch.setattr("optimist.experiments.plan.solve", unsolved)
    with pytest.raises(PlanningError, match="River has no known optimal gain: no end"):
        experiment("ucrl2", {"River": "riverswim"})


@pytest.mark.parametrize("lost", ["000000-*", "*"])
def test_a_case_without_run_0_is_named_everywhere(lost, shell, monkeypatch, caplog):
    monkeypatch.setattr(engines, "MAX_BATCH_RUNS", 1)
    experiment({"Kept": "ucrl2", "Gone": "ucrl2"}, "riverswim", 50, 3, jobs=1, out="out")
    assert optimist.rerun("out").confirmed
    for file in Path("out/runs/e0-a1").glob(lost):
        file.unlink()
    reason = "none of its 3 runs" if lost == "*" else "run 0 of 3 is missing, so 2 stored runs"
    for line in [
        *(f"table out --format {f}" for f in ("text", "markdown", "latex")),
        "methods out",
    ]:
        assert "Gone" in (text := shell(line))
        assert reason in text
    row = list(csv.DictReader(io.StringIO(shell("table out --format csv"))))[1]
    assert (row["algorithm"], row["runs"], row["mean_regret"]) == ("Gone", "0", "")
    assert f"Gone on riverswim: not checked, as {reason}" in shell("rerun out --quiet", status=3)
    results = optimist.load("out")
    assert "Gone" in results.plot().axes[0].get_title()
    assert reason in caplog.text
    with pytest.raises(InputError, match=reason):
        results["riverswim", "Gone"]
