"""Models whose answers are known in closed form or from a table, in both twins."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from optimist import analysis
from optimist_core.environments import riverswim
from optimist_core.mdp import MDP
from optimist_reference.solvers import programs

INF = np.inf


@pytest.fixture(params=["fast", "reference"])
def engine(request):
    return request.param


def model(*rows, **options):
    """Rows of state, action, next state, probability, reward."""
    return MDP.from_outcomes(*zip(*rows, strict=True), **options)


def swapping(chance, high=1, low=0):
    return MDP([[[1 - chance, chance]], [[chance, 1 - chance]]], [[high], [low]])


def tutorial():
    return MDP(np.eye(3)[[[0, 1], [1, 2], [2, 0]]], [[2, 0], [1, 0], [3, 4]])


def fork(**options):
    return model((0, 0, 1, 0.5, 0), (0, 0, 2, 0.5, 0), (1, 0, 1, 1, 0), (2, 0, 2, 1, 1), **options)


def lock(length, chance):
    """State 0 may stay for 1/2, or try for a state that pays 1, and start over at each failure."""
    rows = [(0, 1, 0, 1, 0.5), (length, 0, length, 1, 1)]
    for state in range(length):
        rows += [(state, 0, state + 1, chance, 0), (state, 0, 0, 1 - chance, 0)]
    return model(*rows)


@pytest.mark.parametrize("chance", [1, 1e-3, 1e-12, 1e-30])
def test_two_states_that_swap(engine, chance):
    solution = analysis.solve(swapping(chance), engine)
    assert_array_equal(solution.gain, 0.5)
    assert_allclose(solution.bias * chance, [0.25, -0.25], rtol=1e-14)
    assert solution.bias_span == pytest.approx(0.5 / chance, rel=1e-14)
    assert analysis.diameter(swapping(chance), engine) == pytest.approx(1 / chance, rel=1e-14)


@pytest.mark.parametrize(("low", "width"), [(0, 1e-200), (-1e99, 1e99), (2.0**40, 1), (-7, 0)])
def test_rewards_in_any_units(engine, low, width):
    solution = analysis.solve(swapping(1e-3, low + width, low), engine)
    assert_allclose(solution.gain, low + width / 2, rtol=1e-15)
    assert_allclose(solution.bias, [250 * width, -250 * width], rtol=1e-14)


def test_a_fork_into_two_absorbing_states(engine):
    solution = analysis.solve(fork(), engine)
    assert_array_equal(solution.gain, [0.5, 0, 1])
    assert_array_equal(solution.bias, [-0.5, 0, 0])
    assert not analysis.is_communicating(fork(), engine)
    assert analysis.diameter(fork(), engine) == INF
    assert_array_equal(analysis.diameters(fork(), engine).local, [INF, 0, 0])


@pytest.mark.parametrize(("start", "shares"), [(0, [0, 0.5, 0.5]), (2, [0, 0, 1])])
def test_the_stationary_distribution_is_that_of_the_start_state(engine, start, shares):
    assert_array_equal(analysis.evaluate(fork(start=start), [0, 0, 0], engine).stationary, shares)


@pytest.mark.parametrize("chance", [1e-4, 1e-10, 1e-16])
def test_a_rare_crossing_is_worth_it(engine, chance):
    mdp = MDP([[[1, 0], [1 - chance, chance]], [[0, 1], [1, 0]]], [[0.5, 0], [1, 0]])
    solution = analysis.solve(mdp, engine)
    assert_array_equal(solution.gain, 1)
    assert_array_equal(solution.policy, [1, 0])
    assert_allclose(solution.bias, [-1 / chance, 0], rtol=1e-14)


def test_a_lottery_is_won_in_the_end_though_it_raises_the_gain_by_less_than_rounding(engine):
    assert_array_equal(analysis.solve(lock(17, 0.1), engine).gain, 1)


@pytest.mark.parametrize("chance", [1e-4, 1e-20])
def test_a_rare_fall_into_a_trap_is_avoided(engine, chance):
    mdp = model((0, 0, 0, 1 - chance, 1), (0, 0, 1, chance, 1), (0, 1, 0, 1, 0.5), (1, 0, 1, 1, 0))
    solution = analysis.solve(mdp, engine)
    assert_array_equal(solution.gain, [0.5, 0])
    assert_array_equal(solution.gaps[0], [INF, 0])


def test_an_unavailable_action_is_not_played(engine):
    solution = analysis.solve(MDP([[[1], [1]]], [[0, -1]], available=[[False, True]]), engine)
    assert (solution.gain[0], solution.policy[0]) == (-1, 1)
    assert_array_equal(solution.gaps, [[INF, 0]])


def test_identical_actions_tie(engine):
    solution = analysis.solve(MDP([[[1], [1]]], [[0.5, 0.5]]), engine)
    assert solution.gain[0] == 0.5
    assert_array_equal(solution.gaps, 0)


@pytest.mark.parametrize("stay", [0, 1])
def test_the_bias_is_optimal_among_policies_that_tie_in_gain(engine, stay):
    # Staying earns 0.2 and the cycle (0.3 + 0.1)/2, but the cycle starts with the larger reward.
    mdp = model((0, stay, 0, 1, 0.2), (0, 1 - stay, 1, 1, 0.3), (1, 0, 0, 1, 0.1), (1, 1, 1, 1, 0))
    solution = analysis.solve(mdp, engine)
    assert solution.policy[0] == 1 - stay
    assert_allclose(solution.bias, [0.05, -0.05])
    assert_array_equal(solution.gaps[0], 0)


@pytest.mark.parametrize("third", [np.float32(1 / 3), 0.333333])
def test_rounded_thirds(engine, third):
    solution = analysis.solve(MDP(np.full((3, 1, 3), third), [[0], [0], [1]]), engine)
    assert_allclose(solution.gain, 1 / 3, rtol=1e-15)


def test_the_tutorial_example(engine):
    iterates = analysis.value_iteration(tutorial(), 6, engine)
    table = [(0, 0, 0), (2, 1, 4), (4, 4, 7), (6, 7, 10), (8, 10, 13), (10, 13, 16), (13, 16, 19)]
    assert_array_equal(iterates.values, table)
    assert iterates.gain_bounds == (3, 3)
    solution = analysis.solve(tutorial(), engine)
    assert_array_equal(iterates.policy, [1, 1, 0])
    assert_array_equal(solution.policy, [1, 1, 0])
    assert_array_equal(solution.gain, 3)
    assert_array_equal(solution.bias, [-6, -3, 0])
    assert_array_equal(solution.gaps, [[1, 0], [2, 0], [0, 5]])
    assert analysis.diameter(tutorial(), engine) == 2


def test_a_randomised_policy(engine):
    # A state that moves on with probability q holds a share of the time in proportion to 1/q.
    found = analysis.evaluate(tutorial(), [[0, 1], [0.5, 0.5], [0, 1]], engine)
    assert_allclose(found.stationary, [0.25, 0.5, 0.25])
    assert_allclose(found.gain, 1.25)
    assert_allclose(found.bias, np.array([0, 1.25, 2.75]) - 1.3125)


def test_a_local_diameter_can_be_finite_when_the_diameter_is_not(engine):
    # From 0 the quick way to 1 risks the trap 2, so the sure way of 4 steps on average counts.
    rows = [(0, 0, 1, 0.9, 0), (0, 0, 2, 0.1, 0), (0, 1, 1, 0.25, 0), (0, 1, 0, 0.75, 0)]
    mdp = model(*rows, (1, 0, 0, 0.5, 0), (1, 0, 1, 0.5, 0), (2, 0, 2, 1, 0))
    assert_allclose(analysis.diameters(mdp, engine).local, [INF, 4, 0])


@pytest.mark.parametrize(
    ("variant", "states", "gain", "row"),
    [  # diameter, least and greatest local diameter, greatest effective support, bias span
        ("osband", 6, 0.428622, (14.7223, 1.6667, 6.6611, 1.4038, 6.3103)),
        ("osband", 12, 0.428571, (34.7222, 1.6667, 6.6667, 1.4038, 14.8810)),
        ("osband", 25, 0.428571, (78.0556, 1.6667, 6.6667, 1.4038, 33.4524)),
        ("bourel", 6, 0.875003, (13.8776, 2.5, 5.7135, 1.4528, 12.1429)),
        ("bourel", 25, 0.875000, (68.1633, 2.5, 5.7143, 1.4528, 59.6429)),
    ],
)
def test_riverswim(engine, variant, states, gain, row):
    mdp = riverswim(states, variant)
    solution, found = analysis.solve(mdp, engine), analysis.diameters(mdp, engine)
    support = analysis.effective_support(mdp, engine).max()
    assert len(set(solution.gain)) == 1
    assert solution.gain[0] == pytest.approx(gain, abs=5e-7)
    measured = (found.overall, found.local.min(), found.local.max(), support, solution.bias_span)
    assert measured == pytest.approx(row, abs=5e-5)


@pytest.mark.parametrize("mdp", [fork(), tutorial(), riverswim(6)])
def test_the_linear_program_needs_no_correction_on_ordinary_models(mdp):
    gain, policy = programs.optimal_gain(mdp, mdp.rewards)
    assert_allclose(gain, analysis.solve(mdp).gain, atol=1e-7)
    assert_allclose(analysis.evaluate(mdp, policy).gain, gain, atol=1e-7)
