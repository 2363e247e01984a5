import json

import pytest
from click.testing import CliRunner

from optimist import analysis, names
from optimist.cli.models import solve as command
from optimist_core.errors import InputError
from optimist_core.mdp import MDP

TRAP = MDP([[[1, 0], [0, 1]], [[0, 1], [0, 1]]], [[1, 0], [0, 0]], available=[[1, 1], [1, 0]])


def solve(*arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False).stdout


def solve_json(*arguments):
    return json.loads(solve(*arguments, "--json"), parse_constant=pytest.fail)


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_json(engine):
    report = solve_json("riverswim", "--engine", engine, "--policy", "0", "--iterates", "2")
    assert report["gain"] == pytest.approx([0.428622] * 6, abs=5e-7)
    assert report["bias"][-1] - report["bias"][0] == pytest.approx(6.3103, abs=5e-5)
    assert report["policy"] == [1] * 6
    assert report["diameter"] == pytest.approx(14.7223, abs=5e-5)
    assert report["given_policy"]["stationary"] == [1, 0, 0, 0, 0, 0]
    assert report["iterates"][1] == [0.005, 0, 0, 0, 0, 1]


@pytest.mark.parametrize("flags", [[], ["--no-diameter"]])
def test_infinity_is_null(monkeypatch, flags):
    monkeypatch.setattr(names, "make", lambda _: TRAP)
    report = solve_json("trap", *flags)
    assert (report["diameter"], report["gaps"]) == (None, [[0, None], [0, None]])
    assert "0 to 1, by state" in solve("trap", *flags)


def test_a_skipped_diameter_is_neither_a_number_nor_null():
    assert solve_json("garnet:states=2000")["diameter"] == "not computed"
    assert "not computed (see --diameter)" in solve("riverswim", "--no-diameter")


def test_text():
    text = solve("riverswim:states=50", "--policy", "0.5:0.5", "--iterates", "3")
    for part in ("0.428571429", "161.389", "and 10 more", "stationary", "10 of 50 states"):
        assert part in text


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--policy", "left", "unknown action 'left'; choose from: 0, 1"),
        ("--policy", "1,1", "one for each of 6 states, got 2"),
        ("--policy", "2", "unknown action '2'"),
        ("--policy", "0.5", "unknown action '0.5'"),
        ("--policy", "0.5:0.6", r"sum to 1, but state 0 has \[0.5, 0.6\]"),
        ("--policy", "-1:2", "at least 0"),
        ("--policy", "nan:1", "sum to 1"),
        ("--policy", "1:0:0", "2 probabilities in each entry"),
        ("--policy", "", "one for each of 6 states, got 0"),
        ("--policy", '"1', "list with commas"),
        ("--iterates", "0", "sweeps should be greater than or equal to 1"),
        ("--iterates", "1e9", "sweeps × states should be at most"),
        ("--engine", "quick", "engine should be 'fast' or 'reference', got 'quick'"),
    ],
)
def test_bad_input(option, value, message):
    with pytest.raises(InputError, match=message):
        solve("riverswim", option, value)


def test_a_policy_may_not_play_an_unavailable_action():
    with pytest.raises(InputError, match="state 1 plays 1"):
        analysis.evaluate(TRAP, [0, 1])


def test_the_reference_refuses_a_model_too_large_for_it():
    with pytest.raises(InputError, match="at most 300 states, got 1000"):
        solve("riverswim:states=1000", "--engine", "reference")


def test_the_command_refuses_a_continuous_model():
    with pytest.raises(InputError, match=r"^the model should be finite, but 'tilt' is continuous$"):
        solve("tilt")


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (analysis.solve, ()),
        (analysis.solve_exactly, ()),
        (analysis.evaluate, ([0],)),
        (analysis.value_iteration, (1,)),
        (analysis.is_communicating, ()),
        (analysis.diameter, ()),
        (analysis.diameters, ()),
        (analysis.effective_support, ()),
    ],
)
def test_the_functions_refuse_a_continuous_model(function, arguments):
    with pytest.raises(InputError, match=r"should be finite, but .* is continuous$"):
        function(names.make("tilt"), *arguments)


def test_a_files_labels_are_shown_as_written_and_cannot_steer_the_terminal(tmp_path):
    path = tmp_path / "model.csv"
    path.write_text(
        "state,action,next_state,probability,reward\n"
        "0.10,go\x1b[2J,1e-3,1,0\n1e-3,stay,1e-3,1,1\n1e-3,go\x1b[2J,0.10,1,0\n"
    )
    text = solve(str(path), "--policy", "go\x1b[2J", "--iterates", "1", "--exact")
    assert text.replace("\n", "").isprintable()
    assert (text.count("\n0.10 "), text.count(r"'go\x1b[2J'"), text.count("stay")) == (3, 2, 2)
    assert "u(1e-3)" in text
    report = solve_json(str(path))
    assert report["state_labels"] == ["0.10", "1e-3"]
    assert [report["action_labels"][action] for action in report["policy"]] == ["go\x1b[2J", "stay"]
