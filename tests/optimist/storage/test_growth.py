import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from optimist import InputError, experiment, load, rerun, versions
from optimist.experiments import engines
from optimist.storage import manifest

RELEASED = Path(__file__).with_name("format-1-own-code")
MINE = "mine.py:Wanderer"


def grow(algorithms, environments, runs=2, out="out"):
    return experiment(algorithms, environments, 60, runs, out=out, jobs=1)


def edit(old="> self.stay", new="< self.stay / 4"):
    Path("mine.py").write_text(Path("mine.py").read_text().replace(old, new))


def shown(**options):
    return [(r.environment, r.label, len(r.regret)) for r in load("out", **options)]


@pytest.fixture
def played(monkeypatch):
    cases, real = [], engines.play

    def play(case, wanted, *rest):
        cases.extend([(case.environment, case.label)] * len(wanted))
        return real(case, wanted, *rest)

    monkeypatch.setattr(engines, "play", play)
    return cases


def test_only_new_cases_are_played_in_any_order(played, assert_same):
    grow("ucrl2", "riverswim")
    grow(MINE, "three-state", runs=3)
    assert shown() == [("riverswim", "ucrl2", 2), ("three-state", "Wanderer", 3)]
    assert not load("out").missing
    played.clear()
    given = grow([MINE, "ucrl2"], ["three-state", "riverswim"])
    assert played == [("three-state", "ucrl2")] * 2 + [("riverswim", "Wanderer")] * 2
    assert_same(given, grow([MINE, "ucrl2"], ["three-state", "riverswim"], out=None))
    assert rerun("out", learners=[MINE]).confirmed


def test_an_edit_costs_one_learner_and_can_be_undone(played, assert_same):
    grid = ["ucrl2", MINE], ["riverswim", "three-state"]
    first = grow(*grid)
    played.clear()
    edit("class Wanderer", "# a remark\nclass Wanderer")
    grow(*grid)
    edit()
    edited = grow(grid[0], "riverswim")
    assert played == [("riverswim", "Wanderer")] * 2
    assert edited[1].regret.tolist() != first[1].regret.tolist()
    assert_same(load("out"), [*edited, first[2]])
    assert "Wanderer on three-state has no result: it has been edited" in str(*load("out").missing)
    assert rerun("out", learners=[MINE]).comparisons[1].difference is None
    edit("< self.stay / 4", "> self.stay")
    played.clear()
    assert_same(grow(*grid), first)
    assert_same(load("out"), first)
    assert played == []
    assert ("riverswim", "Wanderer (earlier, a2)", 2) in shown(earlier=True)


@pytest.mark.parametrize(("rate", "kept"), [("0.9", False), ("1 / 2", True)])
def test_an_indirect_edit_is_judged_on_the_models_that_are_not_asked_for(rate, kept, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    edit("self.stay:", "rate.RATE:")
    edit("    def play(self, state):\n", "    def play(self, state):\n        import rate\n")
    for text, model in (("0.5", "riverswim"), (rate, "three-state")):
        Path("rate.py").write_text(f"RATE = {text}")
        grow(MINE, model)
        del sys.modules["rate"]
    assert (("riverswim", "Wanderer", 2) in shown()) == kept


def test_a_later_optimist_replays_only_what_it_extends(played, monkeypatch):
    grow(["ucrl2", MINE], "riverswim")
    monkeypatch.setattr(manifest, "SOURCES", "later")
    played.clear()
    grow("ucrl2", "three-state")
    assert set(played) == {("riverswim", "ucrl2"), ("three-state", "ucrl2")}


def test_a_label_is_not_given_to_a_second_model():
    grow("ucrl2", {"river": "riverswim"})
    with pytest.raises(InputError, match="under the label 'river'"):
        grow("ucrl2", {"river": "riverswim:states=7"})


def test_a_released_folder_grows(assert_same):
    shutil.copytree(RELEASED / "finite", "out")
    stored = json.loads(Path("out/experiment.json").read_bytes())
    stored["versions"] = versions.installed_versions()
    Path("out/experiment.json").write_text(json.dumps(stored))
    coin = runpy.run_path(str(RELEASED / "made_with.py"))["Coin"]
    more = grow([coin, MINE], "three-state")
    assert_same(load("out"), [*load(RELEASED / "finite"), *more])
    assert json.loads(Path("out/experiment.json").read_bytes())["format_version"] == 2


def test_processes_add_different_learners_at_once(assert_same):
    names = [f"{MINE}:stay=0.{digit}" for digit in (1, 2, 3)]
    line = "-m optimist run {} --env riverswim --horizon 60 --runs 2 --quiet --out out"
    commands = [[sys.executable, *line.format(name).split()] for name in names]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert_same(sorted(load("out"), key=lambda r: r.label), grow(names, "riverswim", out=None))


def test_a_learner_that_arrives_during_a_replay_is_kept(monkeypatch):
    grow(MINE, "riverswim")
    monkeypatch.setattr(manifest, "SOURCES", "later")
    real = engines.play

    def play(*arguments):
        monkeypatch.setattr(engines, "play", real)
        grow(f"{MINE}:stay=0.1", "riverswim")
        return real(*arguments)

    monkeypatch.setattr(engines, "play", play)
    grow([MINE, f"{MINE}:stay=0.2"], "riverswim")
    assert [label for _, label, _ in shown()] == [
        "Wanderer",
        "Wanderer:stay=0.1",
        "Wanderer:stay=0.2",
    ]
