import json
from pathlib import Path

import pytest

from optimist import InputError, experiment, load, read_grid, run
from optimist.names import sweep

STAYS = "mine.py:Wanderer:stay=0.1|0.5|0.9"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "a:x=1|2,k=0,y = p | q",
            ["a:x=1,k=0,y=p", "a:x=1,k=0,y=q", "a:x=2,k=0,y=p", "a:x=2,k=0,y=q"],
        ),
        ("b:m=0.1,0.9|0.4,0.6,law=f", ["b:m=0.1,0.9,law=f", "b:m=0.4,0.6,law=f"]),
        ("f.py:C:k=1,2,r=1|2", ["f.py:C:k=1,2,r=1", "f.py:C:k=1,2,r=2"]),
        ("f.py:C:k='a|b'", ["f.py:C:k='a|b'"]),
        ("a|b.csv", ["a|b.csv"]),
    ],
)
def test_a_sweep_expands_to_ordinary_names(text, names):
    assert [name for _, name in sweep(text)] == names


@pytest.mark.parametrize("text", ["a:x=1|", "a:x=1|1", "a:" + ",".join(["x=1|2"] * 60)])
def test_a_bad_sweep_is_refused(text):
    with pytest.raises(InputError, match=r"different values|at most 10,000"):
        sweep(text)


def test_run_points_to_experiment():
    with pytest.raises(InputError, match="use experiment"):
        run(STAYS, "riverswim")


def test_a_grid_file_and_the_command(shell, assert_same):
    Path("grid.toml").write_text(
        'algorithms = {W = "mine.py:Wanderer:stay=0.1|0.9"}\nruns = 2\n'
        'environments = {river = "riverswim:states=3|4"}\nhorizon = {river = 30}\n'
    )
    results = experiment(**read_grid("grid.toml"))
    assert [(r.environment, r.label, r.mdp.states) for r in results][1:3] == [
        ("river:states=3", "W:stay=0.9", 3),
        ("river:states=4", "W:stay=0.1", 4),
    ]
    line = "mine.py:Wanderer:stay=0.1|0.9 --env riverswim:states=3|4 --horizon 30 --runs 2"
    shell(f"run {line} --out out --quiet")
    assert_same(load("out"), results)


def test_tuning_chooses_on_one_seed_and_reports_another(assert_same, shell):
    models = ["riverswim", "three-state", "bandit:arms=2"]
    trials, plain = (experiment(STAYS, models, 40, 3, seed=seed) for seed in (5, 4))

    def winners(results):
        groups = results.by_environment().values()
        return [min(group, key=lambda r: r.regret[:, -1].mean()) for group in groups]

    expected = [plain[r.environment, r.label] for r in winners(trials)]
    assert [r.label for r in expected] != [r.label for r in winners(plain)]
    assert_same(experiment(STAYS, models, 40, 3, seed=4, tune="regret"), expected)
    line = f"run {STAYS} --env {' --env '.join(models)} --horizon 40 --runs 3 --seed 4 --quiet"
    report = json.loads(shell(f"{line} --tune regret --out out --json"))
    assert "of 3 in 3 separate tuning runs each (seed 5)" in report["results"][0]["caveats"][-1]
    assert_same(load("out"), expected)
    assert_same(load("out/tuning"), trials)


def test_tuning_needs_a_choice():
    with pytest.raises(InputError, match="several settings"):
        experiment(["ucrl2", "ucrl3"], "riverswim", tune="regret")
