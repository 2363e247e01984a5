"""The rows of `episodes`, against traces and the reference, and the page that shows them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import optimist
from optimist.cli.inspect import inspect as command
from optimist.inspection.page import inspect
from optimist.inspection.table import episodes

TUTORIAL = (Path(__file__).parents[3] / "docs" / "parts.md").read_text(encoding="utf-8")
DEFINED = {"np": np, "optimist": optimist}
exec(re.search(r"^class MyUCRL2:.*?\n\n\n", TUTORIAL, re.DOTALL | re.MULTILINE)[0], DEFINED)
MyUCRL2 = DEFINED["MyUCRL2"]
WIDE = optimist.MDP([[[0.9, 0.1], [0.2, 0.8]], [[1, 0], [0.4, 0.6]]], [[-3, 0], [1, 7]])


class Coin:
    def plan(self, statistics):
        return np.full(statistics.visits.shape, 0.5)


class Timed(Coin):
    def budget(self, statistics):
        return np.inf

    def max_length(self, statistics):
        return 30


class Weighted(Timed):
    def visit_weights(self, statistics):
        return [[0, 0.5], [0, 0]]


@pytest.mark.parametrize("mdp", ["riverswim", "four-room", "inventory", "garnet:states=8", WIDE])
def test_the_tutorials_learner_plays_as_ucrl2(mdp):
    mine, ours = (episodes(learner, mdp, 200_000, run=1, seed=3) for learner in (MyUCRL2, "ucrl2"))
    assert len(ours) > 20
    pd.testing.assert_frame_equal(mine, ours, atol=1e-8)


@pytest.mark.parametrize("algorithm", ["ucrl2", "psrl", "scal:span=0.5", "colored-ucrl2", Coin])
def test_rows_agree_with_the_trace(algorithm, tmp_path):
    result = optimist.run(algorithm, WIDE, 5000, runs=1, seed=2, trace=tmp_path / "steps.csv")
    steps = pd.read_csv(tmp_path / "steps.csv", comment="#")
    table = episodes(algorithm, WIDE, 5000, seed=2, details=True)
    assert table.length.to_dict() == steps.groupby("episode").size().to_dict()
    assert table.regret.sum() == pytest.approx(result.regret[0, -1])
    assert list(table.ended_by) == ["budget"] * (len(table) - 1) + ["horizon"]
    for row, following in zip(table.itertuples(), table[1:].itertuples(), strict=False):
        pair = row.end_state, row.end_action
        assert row.end_state == steps.state[following.start - 1]
        assert following.visits[pair] == row.visits[pair] + max(1, row.visits[pair])
        gains = optimist.evaluate(WIDE, row.policy, engine="reference").gain
        assert row.true_gain == pytest.approx(gains[steps.state[row.start - 1]])


def test_gains_and_widths_are_in_the_models_units():
    table = episodes("ucrl2", WIDE, 10**5, details=True)
    last = table.iloc[-1]
    sets = optimist.confidence_sets("ucrl2", last.statistics, engine="reference")
    plan = optimist.evi(sets.reward_high, sets.transitions, last.start**-0.5, engine="reference")
    assert table.optimistic_gain[1] == 7
    assert [last.optimistic_gain, last.span] == pytest.approx([10 * plan.gain - 3, 10 * plan.span])
    assert last.transition_width == pytest.approx(sets.transitions.radius)
    assert last.reward_width == pytest.approx(10 * (sets.reward_high - sets.reward_centre))


@pytest.mark.parametrize(
    "algorithm",
    [
        optimist.L1Radius(lambda n, t, S, A, delta: 1.5 / n**0.5),
        optimist.KLRadius(lambda n, t, S, A, delta: 1 / n),
        optimist.BoxRadius(lambda p, n, t, S, A, delta: 0.7 / n**0.5),
    ],
    ids=lambda algorithm: type(algorithm).__name__,
)
def test_sets_that_are_too_small_are_seen_to_miss(algorithm):
    mdp = optimist.make("garnet:states=4,actions=2")
    table = episodes(algorithm, mdp, 3000, details=True)
    dense = (optimist.confidence_sets(algorithm, s, engine="reference") for s in table.statistics)
    assert list(table.in_sets) == [sets.contains(mdp).all() for sets in dense]
    assert set(table.in_sets) == {True, False}


def test_the_sets_that_a_learner_shows_are_tested():
    class Showing(Coin):
        def confidence_sets(self, statistics):
            return optimist.L1Balls(statistics.counts, 2 * (statistics.time < 50))

    table = episodes(Showing, WIDE, 500)
    assert list(table.in_sets) == list(table.start < 50)


def test_other_endings_are_named():
    timed, weighted = episodes(Timed, WIDE, 100), episodes(Weighted, WIDE, 100)
    assert list(timed.ended_by) == ["length"] * 3 + ["horizon"]
    assert timed[["end_state", "optimistic_gain", "sweeps", "in_sets"]].isna().all(axis=None)
    assert list(weighted.loc[1, ["ended_by", "end_state", "end_action"]]) == ["sum", 0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ucb", "bandit:means=0.1,0.9"), "plans no episodes"),
        (("uccrl:span=1", "tilt", 100), "finite"),
        (("ucrl2", "riverswim", 100, -1), "run should be"),
        (("ucrl2:scale=0.5|1", "riverswim", 100), "choose one setting"),
        (("ucrl2", "riverswim:states=3|4", 100), "choose one setting"),
    ],
)
def test_what_cannot_be_shown_is_refused(arguments, message):
    with pytest.raises(optimist.InputError, match=message):
        episodes(*arguments)


def test_the_page_says_why_ucrl2_earns_nothing_on_a_long_river():
    said = inspect("ucrl2", "riverswim:states=25", 10**6).get_label()
    for phrase in ("not yet halfway", "State 24", "never reached", "Every plan promised", "longer"):
        assert phrase in said


def test_the_command_draws_a_map_and_keeps_an_earlier_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("inspect.png").write_text("mine")
    ended = CliRunner().invoke(command, ["psrl", "--env", "four-room", "--horizon", "1e4"])
    assert "The page is in inspect-2.png" in ended.output
    assert Path("inspect-2.png").read_bytes().startswith(b"\x89PNG")
    assert Path("inspect.png").read_text() == "mine"
