import json
from fractions import Fraction

import pytest
from click.testing import CliRunner

from optimist.analysis import solve_exactly
from optimist.cli import models, solution
from optimist_core.errors import InputError


def solve(*arguments):
    return CliRunner().invoke(models.solve, [*arguments, "--exact"], catch_exceptions=False).stdout


def test_json_has_fractions_beside_the_floats():
    report = json.loads(solve("two-state", "--json"))
    assert report["gain"] == [0.5, 0.5]
    assert report["exact"] == {
        "gain": ["1/2", "1/2"],
        "bias": ["1/4", "-1/4"],
        "policy": [0, 0],
        "diameter": "1",
    }


def test_an_infinite_diameter():
    name = "secretary:options=3"
    assert json.loads(solve(name, "--json"))["exact"]["diameter"] is None
    assert "diameter  inf" in solve(name).partition("In fractions")[2]


def test_text_does_not_round_a_whole_number(tmp_path):
    path = tmp_path / "model.csv"
    path.write_text("state,action,next_state,probability,reward\n0,0,0,1,123456789\n")
    assert solve(str(path)).splitlines()[-1].split() == ["0", "0", "123456789", "0"]


def test_a_very_long_fraction_is_written_out():
    assert solution._fraction(Fraction(1, 10**5000)) == "1/1" + "0" * 5000


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="at most 100 states, got 1000"):
        solve("riverswim:states=1000")
    with pytest.raises(InputError, match="a name, a path or an MDP, got 3"):
        solve_exactly(3)
