"""Near-ties, very rare moves, and the reference's limits and fallback."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from optimist import InputError, analysis
from optimist_core.environments import garnet
from optimist_core.errors import PlanningError
from optimist_core.mdp import MDP
from optimist_reference.solvers import optimal, policies, precise, programs, structure

both_engines = pytest.mark.parametrize("engine", ["fast", "reference"])


def model(*rows):
    """Rows of state, action, next state, probability, reward."""
    return MDP.from_outcomes(*zip(*rows, strict=True))


def swapping(chance, rewards):
    laws = np.array([[[1 - chance, chance]], [[chance, 1 - chance]]])
    return MDP(laws.repeat(len(rewards[0]), axis=1), rewards)


@both_engines
def test_rewards_that_differ_by_rounding_tie(engine):
    gaps = analysis.solve(MDP(np.ones((1, 3, 1)), [[0.3, 0.1 + 0.2, 0]]), engine).gaps
    assert gaps[0, :2].tolist() == [0, 0]


@both_engines
def test_chances_that_differ_by_rounding_tie_however_much_is_at_stake(engine):
    rows = [(1, 0, 1, 1 - 1e-6, 1), (1, 0, 2, 1e-6, 1), (2, 0, 2, 1, 0)]
    for action, chance in enumerate([0.3, 0.1 + 0.2]):
        rows += [(0, action, 1, chance, 0), (0, action, 2, 0.7, 0)]
    assert analysis.solve(model(*rows), engine).gaps[0].tolist() == [0, 0]


@both_engines
@pytest.mark.parametrize("chance", [1e-12, 1e-20])
def test_a_huge_bias_does_not_hide_a_gap(engine, chance):
    gaps = analysis.solve(swapping(chance, [[0.7, 1], [0, 0.2]]), engine).gaps
    assert_allclose(gaps, [[0.3, 0], [0.2, 0]], rtol=1e-12)


@both_engines
def test_a_small_gap_is_no_tie(engine):
    gaps = analysis.solve(MDP(np.ones((1, 3, 1)), [[1 - 2.0**-34, 1, 0]]), engine).gaps
    assert gaps.tolist() == [[2.0**-34, 0, 1]]


@both_engines
def test_a_small_loss_of_gain_is_no_tie(engine):
    ends = [(1, 0, 1, 1, 0.5), (2, 0, 2, 1, 0.5 - 1e-8)]
    solution = analysis.solve(model((0, 0, 1, 1, 0), (0, 1, 2, 1, 1), *ends), engine)
    assert solution.gaps[0].tolist() == [0, np.inf]


@both_engines
def test_a_certain_move_has_no_effective_support_if_its_chances_round_above_one(engine):
    mdp = model(*[(0, 0, 0, 1 / 6, reward) for reward in range(6)])
    assert analysis.effective_support(mdp, engine).item() == 0


@both_engines
def test_a_lottery_that_can_be_repeated_is_won(engine):
    rows = [(0, 0, 0, 1, 0.5), (0, 1, 1, 1, 0), (1, 0, 0, 1, 0), (1, 0, 2, 1e-20, 0)]
    assert analysis.solve(model(*rows, (2, 0, 2, 1, 1)), engine).gain.tolist() == [1, 1, 1]


@both_engines
def test_the_faintest_risk_is_not_worth_a_higher_reward(engine):
    rows = [(0, 0, 0, 1, 0.5), (0, 1, 0, 1, 1), (0, 1, 1, 1e-40, 1), (1, 0, 1, 1, 0)]
    solution = analysis.solve(model(*rows), engine)
    assert (solution.gain.tolist(), solution.gaps[0].tolist()) == ([0.5, 0], [0, np.inf])


@both_engines
def test_of_two_classes_with_one_gain_the_one_that_pays_first_is_chosen(engine):
    cycles = [(1, 0, 2, 1, 0), (2, 0, 1, 1, 1), (3, 0, 4, 1, 1), (4, 0, 3, 1, 0)]
    solution = analysis.solve(model((0, 0, 1, 1, 0.25), (0, 1, 3, 1, 0), *cycles), engine)
    assert_allclose(solution.bias, [-0.25, -0.25, 0.25, 0.25, -0.25])


def test_the_reference_keeps_its_strict_answer_if_near_ties_cost_gain(monkeypatch):
    def improve(mdp, rewards, policy, tie, exact=optimal._improve):
        best = exact(mdp, rewards, policy, tie)
        worse = best._replace(gain=best.gain - [0, 1], bias=best.bias + 1)
        return worse if tie == precise.TIE else best

    monkeypatch.setattr(optimal, "_improve", improve)
    assert optimal.solve(swapping(0.5, [[1], [0]])).bias.tolist() == [0.5, -0.5]


def test_the_reference_takes_more_digits_for_a_path_of_rare_actions():
    back_or_on = np.eye(7)[[[0, 1], [0, 2], [0, 3], [0, 4], [0, 5], [0, 6], [6, 6]]]
    mdp = MDP(back_or_on, np.repeat(np.arange(7)[:, None] == 6, 2, axis=1))
    found = policies.evaluate(mdp, np.tile([1, 1e-50], (7, 1)))
    assert_allclose([found.gain[0], found.bias[0]], [1, -1e300], rtol=1e-13)


def test_the_reference_takes_more_digits_for_a_rarer_move():
    solution = optimal.solve(swapping(1e-200, [[1], [0]]))
    assert_allclose(solution.bias, [0.25e200, -0.25e200], rtol=1e-14)


def test_the_reference_takes_more_digits_for_a_rarer_action():
    stay_or_move = MDP(np.eye(3)[[[0, 1], [1, 2], [2, 0]]], [[1, 1], [0, 0], [0, 0]])
    found = policies.evaluate(stay_or_move, np.tile([1, 1e-200], (3, 1)))
    assert_allclose(found.gain, 1 / 3, rtol=1e-14)
    assert_allclose(found.bias, [1e200 / 3, -1e200 / 3, 0], rtol=0, atol=1e186)


def test_a_huge_constant_reward_leaves_a_bias_of_plus_zero():
    laws = garnet(4, 2, 3).transitions
    mdp = MDP(laws, np.tile([1e99, 0], (4, 1)), available=np.tile([True, False], (4, 1)))
    bias = policies.evaluate(mdp, np.tile([1.0, 0], (4, 1))).bias
    assert_array_equal(bias, 0)
    assert not np.signbit(bias).any()


@pytest.mark.parametrize("unit", [1, 1e-15])
def test_a_policy_that_loses_gain_in_one_state_does_not_set_the_bias(unit):
    mdp = model((0, 0, 0, 1, unit / 2), (0, 1, 1, 1, unit), (1, 0, 1, 1, 0))
    assert_allclose(policies.best_of_all_policies(mdp), [[unit / 2, 0], [0, 0]])


def test_the_reference_keeps_to_its_stated_limits(monkeypatch):
    precise.require_small(garnet(300))
    with pytest.raises(InputError, match="at most 300 states"):
        precise.require_small(garnet(301))
    available = np.arange(137) < np.array([[73], [137]])
    mdp = MDP(np.full((2, 137, 2), 0.5), np.zeros((2, 137)), available=available)
    with pytest.raises(InputError, match="there are 10,001"):
        policies.best_of_all_policies(mdp)
    monkeypatch.setattr(policies, "MAX_POLICIES", 4)
    assert_allclose(policies.best_of_all_policies(swapping(0.5, [[0, 1], [0, 0]]))[0], 0.5)


def test_without_the_linear_program_the_reference_starts_from_available_actions(monkeypatch):
    def give_up(mdp, rewards):
        raise PlanningError

    monkeypatch.setattr(programs, "optimal_gain", give_up)
    mdp = model((0, 1, 1, 1, 0), (0, 2, 0, 1, 0.25), (1, 2, 0, 1, 1))
    solution = optimal.solve(mdp)
    assert optimal._proposal(mdp, precise.decimals(mdp.rewards)).tolist() == [1, 2]
    assert (solution.gain.tolist(), solution.policy.tolist()) == ([0.5, 0.5], [1, 2])


@pytest.mark.parametrize("seed", range(3))
def test_the_policy_of_the_linear_program_earns_its_gain(seed):
    mdp = garnet(8, 3, 2, seed=seed)
    gain, policy = programs.optimal_gain(mdp, mdp.rewards)
    assert_allclose(policies.evaluate(mdp, np.eye(3)[policy]).gain, gain, atol=1e-7)


def test_a_risk_spreads_to_every_state_that_must_run_it():
    # Each state reaches the goal, 0, or falls back to the next one. The last is a trap.
    rows = [(state, 0, to, 0.5, 0) for state in (1, 2, 3) for to in (0, state + 1)]
    safe = structure.safe_actions(model((0, 0, 0, 1, 0), (4, 0, 4, 1, 0), *rows), goal=0)
    assert safe.ravel().tolist() == [True, False, False, False, False]


@both_engines
@pytest.mark.parametrize("reward", [5e-265, -1e-40, 0])
def test_a_tiny_constant_reward_is_the_gain(engine, reward):
    assert analysis.solve(MDP([[[1]]], [[reward]]), engine).gain.tolist() == [reward]
