import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

import optimist
from optimist import MDP, InputError
from optimist.reward_ranges import range_advice

RIVER = optimist.riverswim(states=3)
MOVES = RIVER.transitions.toarray().reshape(3, 2, 3)
SCALE = 2.0**-13


def one_state(*rewards):
    return MDP(np.ones((1, len(rewards), 1)), [rewards])


def test_the_stated_range_gives_the_run_of_the_unscaled_model(caplog):
    plain, tiny = MDP(MOVES, RIVER.rewards), MDP(MOVES, RIVER.rewards * SCALE)
    unit = optimist.run("ucrl2", plain, 10**5, 2)
    told = optimist.run("ucrl2", tiny, 10**5, 2, reward_range=(0, SCALE))
    assert (told.visits == unit.visits).all()
    assert (told.reward_range, told.range_advice, caplog.text) == ((0, SCALE), None, "")
    untold = optimist.run("ucrl2", tiny, 10**5, 2)
    assert untold.reward_range == tiny.reward_range == (0, 1)
    assert (untold.visits != unit.visits).any()
    assert "fill 0.012% of the reward range [0, 1]" in untold.range_advice
    assert "--reward-range" in caplog.text


def test_every_output_shows_the_range_and_the_advice(shell):
    line = "run ucrl2 --env riverswim --horizon 50 --runs 2 --quiet --out out"
    report = json.loads(shell(f"{line} --reward-range -5 20 --json"))
    assert report["reward_range"] == report["results"][0]["reward_range"] == [-5, 20]
    for command in (
        "table out --format text",
        "table out",
        "table out --format latex",
        "methods out",
    ):
        text = shell(command).translate(str.maketrans("", "", "\\{}"))
        assert text.count("reward range [-5, 20]") == 2
        assert "fill 4%" in text
    [row] = csv.DictReader(io.StringIO(shell("table out --format csv")))
    assert (row["reward_range_low"], row["reward_range_high"]) == ("-5.0", "20.0")
    assert "fill 4%" in row["notes"]
    assert optimist.rerun("out").confirmed
    assert "use another folder" in shell(line, status=2)


def test_a_range_for_some_environments():
    grid = ("ucrl2", {"A": "riverswim", "B": "riverswim"}, 9, 1)
    results = optimist.experiment(*grid, reward_range={"B": (0, 2)})
    assert [result.reward_range for result in results] == [(0, 1), (0, 2)]
    assert "[0, 1] in A; [0, 2] in B" in results.table("markdown").replace("\\", "")
    for bad, message in [
        ({"C": (0, 2)}, "unknown environment"),
        ((0, 0.5), r"A: rewards should be numbers in \[0, 0.5\]"),
        ((1, 0), "low < high"),
        ("wide", "reward_range"),
    ]:
        with pytest.raises(InputError, match=message):
            optimist.experiment(*grid, reward_range=bad)
    with pytest.raises(InputError, match="continuous model is"):
        optimist.run("uccrl:span=1", "tilt", 9, reward_range=(0, 2))


def test_coverage_takes_the_range(shell):
    line = "coverage ucrl2 --env riverswim:states=2 --horizon 5 --runs 2 --reward-range"
    assert "Reward range: [0, 3]" in shell(f"{line} 0 3", status=3)
    assert "rewards should be numbers in" in shell(f"{line} 0 0.5", status=2)


@pytest.mark.parametrize(
    ("rewards", "advice"),
    [
        ((-1e12, 0, 1.01), "lie in [0, 1.01]"),
        ((-1e20, -1e6, -2, -1), "lie in [-2, -1]"),
        ((0.5, 0.5000001), "lie in [0.5, 0.5000001]"),
        ((0, 0.005, 1), None),
        ((-1, 0), None),
        ((0.3, 0.3), None),
        ((-1, -0.6, -0.3, -0.001, 0), None),
    ],
)
def test_when_there_is_advice(rewards, advice):
    given = range_advice(one_state(*rewards))
    assert given is None if advice is None else advice in given
    assert ("-inf" in str(given)) == (min(rewards) < -100)


def two_traps(left, right, penalty):
    return MDP.from_outcomes(
        [0, 0, 0, 1, 2],
        [0, 1, 2, 0, 0],
        [1, 2, 0, 1, 2],
        np.ones(5),
        [0, 0, penalty, left, right],
        state_labels=("door", "left", "right"),
    )


@pytest.mark.parametrize("penalty", [-1, -1e12])
def test_a_penalty_does_not_hide_that_gains_differ(penalty):
    with pytest.raises(InputError, match=r"state 'left' has .* and state 'right' has"):
        optimist.run("ucrl2", two_traps(0.5, 1, penalty), 9)
    assert optimist.run("ucrl2", two_traps(0.1 + 0.2, 0.3, penalty), 9).regret.shape == (10, 9)


def test_a_penalty_does_not_hide_a_changed_number_from_rerun():
    optimist.run("ucrl2", one_state(-1e12, 0.5, 1), 50, 2, out="out")
    assert optimist.rerun("out").confirmed
    manifest = json.loads(Path("out/experiment.json").read_text())
    manifest["environments"][0]["optimal_gain"] += 0.01
    Path("out/experiment.json").write_text(json.dumps(manifest))
    assert not optimist.rerun("out").confirmed


def test_a_grid_file_takes_the_range(tmp_path):
    grid = tmp_path / "grid.toml"
    grid.write_text(
        'algorithms = ["ucrl2"]\nenvironments = ["riverswim"]\nhorizon = 9\nreward_range = [0, 2]'
    )
    assert optimist.experiment(**optimist.read_grid(grid))[0].reward_range == (0, 2)
