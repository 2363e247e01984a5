"""Chains whose hitting times are exponential in their length."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

import optimist
from optimist import MDP, PlanningError, bounds
from optimist.cli.models import solve as command
from optimist_fast.solvers import many_digits
from optimist_fast.solvers.scaled import Scaled
from optimist_verification.claims.exact import tangled_model


def simulator(ups, downs, rewards, speeds=(1,)):
    last, rows = len(rewards) - 1, []
    for state, (up, down, reward) in enumerate(zip(ups, downs, rewards, strict=True)):
        for action, speed in enumerate(speeds):
            rows.append((state, action, min(state + 1, last), speed * up, reward))
            rows.append((state, action, max(state - 1, 0), down, reward))
            rows.append((state, action, state, 1 - speed * up - down, reward))
    return MDP.from_outcomes(*zip(*rows, strict=True))


def queue(states, up=0.2):
    return simulator([up] * states, [0.6] * states, -np.arange(states))


def two_wells(states, speeds=(1,)):
    ups = np.repeat([0.1, 0.4], states // 2)
    return simulator(ups, ups[::-1], np.arange(states) / states, speeds)


@pytest.mark.parametrize(
    "mdp",
    [queue(40), two_wells(70), two_wells(80, (0.5, 1)), "inventory:capacity=20,max_demand=100"],
    ids=["queue", "wells", "wells with a choice", "inventory"],
)
def test_gain_bias_and_diameter_are_those_in_fractions(mdp):
    exact, found = optimist.solve_exactly(mdp), optimist.solve(mdp)
    assert_allclose(found.gain, float(exact.gain[0]), rtol=1e-15)
    assert_allclose(found.bias, np.array(exact.bias, float), atol=1e-12 * found.bias_span)
    assert_allclose(optimist.diameter(mdp), float(exact.diameter), rtol=1e-12)


@pytest.mark.parametrize("states", [70, 400])
def test_two_equal_wells_share_the_time(states):
    mdp, gain = two_wells(states), (states - 1) / (2 * states)
    given = optimist.evaluate(mdp, [0] * states)
    assert_allclose([optimist.solve(mdp).gain, given.gain], gain, rtol=1e-14)
    assert_allclose(given.stationary[[0, -1]], 3 / 8, rtol=1e-13)


def test_a_policy_in_decimals_is_as_in_the_reference():
    generator = np.random.default_rng(0)
    for mdp in (tangled_model(generator) for _ in range(40)):
        policy = np.eye(mdp.actions)[generator.integers(mdp.actions, size=mdp.states)]
        found = many_digits.evaluate(mdp, *Scaled(mdp, local=True).mixture(policy))
        for name, expected in vars(optimist.evaluate(mdp, policy, "reference")).items():
            assert_allclose(getattr(found, name), expected, atol=1e-13)


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_a_diameter_beyond_floats_fails_only_if_asked_for(engine, monkeypatch):
    mdp = queue(6, up=1e-70)
    monkeypatch.setattr(optimist.names, "make", lambda _: mdp)
    arguments = ["queue", "--json", "--engine", engine]
    report = json.loads(CliRunner().invoke(command, arguments, catch_exceptions=False).stdout)
    assert (report["diameter"], report["communicating"]) == ("not computed", True)
    with pytest.raises(PlanningError, match=r"fit in a float, but is .*leave out --diameter"):
        CliRunner().invoke(command, [*arguments, "--diameter"], catch_exceptions=False)


def test_a_diameter_that_needs_decimals_is_left_out_unasked_if_the_model_is_large():
    assert optimist.analysis.quick_diameters(queue(40)).overall > 1e19
    assert optimist.analysis.quick_diameters(two_wells(200)) is None


def test_a_bound_takes_a_huge_diameter_and_is_left_out_beyond_floats():
    assert bounds.proven("ucrl2", queue(40), 100).values > 1e19
    assert np.isfinite(bounds.ucrl3_rate(queue(4, up=1e-60), 100).leading_term)
    assert bounds.proven("ucrl2", queue(6, up=1e-70), 100) is None


def test_elimination_keeps_to_its_limit(monkeypatch):
    monkeypatch.setattr(many_digits, "MAX_UPDATES", 10)
    with pytest.raises(PlanningError, match="too large and well connected"):
        optimist.solve(two_wells(70))
