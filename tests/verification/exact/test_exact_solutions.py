"""Solutions in fractions: known answers, a search of all policies, and wrong proofs."""

from dataclasses import replace
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
from flint import fmpq, fmpq_mat

import optimist
from optimist_core.errors import InputError, PlanningError
from optimist_fast.solvers import optimal
from optimist_verification.claim import Refuted
from optimist_verification.claims.exact import require_certified, tangled_model
from optimist_verification.exact import search
from optimist_verification.exact.checker import Action, as_fraction, check, rational_model
from optimist_verification.exact.search import propose, solve_exactly

TINY = F(1, 10**40)


@pytest.mark.parametrize(
    ("name", "gain", "bias", "diameter"),
    [
        ("two-state", F(1, 2), [F(1, 4), F(-1, 4)], 1),
        ("three-state", 3, [-6, -3, 0], 2),
        ("bandit:arms=2", F(9, 10), [0], 0),
    ],
)
def test_answers_worked_by_hand(name, gain, bias, diameter):
    found = solve_exactly(optimist.make(name))
    assert (set(found.gain), found.bias, found.diameter) == ({gain}, bias, diameter)


def test_riverswim_has_the_gain_of_its_birth_and_death_chain():
    weights = [F(1)]
    for up, down in zip([60, 35, 35, 35, 35], [5, 5, 5, 5, 40], strict=True):
        weights.append(weights[-1] * up / down)
    assert solve_exactly(optimist.make("riverswim")).gain == [weights[-1] / sum(weights)] * 6


def test_a_difference_that_floats_would_call_a_tie_decides():
    found = solve_exactly(optimist.MDP([[[1], [1]]], [[0.5, 0.500000000000002]]))
    assert (found.policy, found.gain) == ([1], [F("0.500000000000002")])


def discounted(model, policy, rate):
    matrix, rewards = fmpq_mat(len(model), len(model)), fmpq_mat(len(model), 1)
    for state, action in enumerate(policy):
        reward, law = model[state][action]
        matrix[state, state], rewards[state, 0] = 1, fmpq(*reward.as_integer_ratio())
        for successor, chance in law.items():
            matrix[state, successor] -= fmpq(*((1 - rate) * chance).as_integer_ratio())
    return [F(int(value.p), int(value.q)) for value in matrix.solve(rewards).entries()]


def test_gain_and_bias_are_those_of_the_best_of_all_policies_at_a_discount_near_one():
    generator, several_gains, communicating = np.random.default_rng(0), 0, 0
    for _ in range(150):
        found = solve_exactly(tangled_model(generator, 5))
        values = [discounted(found.model, policy, TINY) for policy in product(*found.model)]
        for g, h, *by_policy in zip(found.gain, found.bias, *values, strict=True):
            assert abs(max(by_policy) - (g / TINY + h)) < 10**6 * TINY
        several_gains += len(set(found.gain)) > 1
        communicating += found.diameter is not None
    assert several_gains >= 10
    assert 10 <= communicating <= 140


@pytest.mark.parametrize(
    ("number", "fraction"),
    [
        (0.35, F(7, 20)),
        (1 / 3, F(1, 3)),
        (0.1 + 0.2, F(3, 10)),
        (-2 / 7, F(-2, 7)),
        (0.333, F(333, 1000)),
        (0.3333333, F("0.3333333")),
        (1 - 1e-9, 1 - F(1, 10**9)),
        (1e-300, F(1, 10**300)),
        (np.pi / 4, F("0.785398163397448")),
        (0.0, 0),
    ],
)
def test_which_fraction_a_float_stands_for(number, fraction):
    assert as_fraction(number) == fraction


def test_laws_sum_to_one_and_unavailable_actions_are_absent():
    rows = [[[1, 1e-20], [0, 0]], [[0.5, 0.5], [1, 0]]]
    mdp = optimist.MDP(rows, np.zeros((2, 2)), available=[[True, False], [True, True]])
    assert rational_model(mdp)[0] == {0: (0, {0: F(10**20, 10**20 + 1), 1: F(1, 10**20 + 1)})}
    assert solve_exactly(mdp).diameter == 10**20 + 1


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("riverswim:states=101", "100 states, got 101"),
        ("garnet:states=40,actions=4,branching=40", "5000 transitions, got 6400"),
        ("garnet:states=80", "1000 digits"),
    ],
)
def test_a_large_model_is_refused(name, rule):
    with pytest.raises(InputError, match=rule):
        solve_exactly(optimist.make(name))


def nudged(vector, index=0):
    return [value + TINY * (at == index) for at, value in enumerate(vector)]


@pytest.mark.parametrize(
    "fault",
    [
        lambda s: {"gain": nudged(s.gain)},
        lambda s: {"gain": [g + TINY for g in s.gain]},
        lambda s: {"bias": nudged(s.bias, 3)},
        lambda s: {"bias": [h + TINY for h in s.bias]},
        lambda s: {"timing": nudged(s.timing)},
        lambda s: {"policy": [0, *s.policy[1:]]},
        lambda s: {"policy": [7, *s.policy[1:]]},
        lambda s: {"policy": s.policy[1:]},
        lambda s: {"diameter": s.diameter + TINY},
        lambda s: {"diameter": None},
        lambda s: {"diameter": None, "trap": [0, 1]},
        lambda s: {"diameter": None, "trap": list(range(6))},
        lambda s: {"travel_times": s.travel_times[:-1]},
        lambda s: {"travel_times": [nudged(s.travel_times[0], 2), *s.travel_times[1:]]},
        lambda s: {"travel_times": [[t + 1 for t in s.travel_times[0]], *s.travel_times[1:]]},
        lambda s: {"model": [s.model[0] | {0: Action(F(0), {0: F(1, 2)})}, *s.model[1:]]},
    ],
)
def test_a_wrong_solution_is_refuted(fault):
    solution = solve_exactly(optimist.make("riverswim"))
    with pytest.raises(PlanningError, match="failed its check"):
        check(replace(solution, **fault(solution)))


def step(reward, successor):
    return Action(F(reward), {successor: F(1)})


@pytest.mark.parametrize(
    ("model", "best"),
    [
        ([{0: step(0, 0), 1: step(-9, 1)}, {0: step(1, 1)}], 1),  # only the first criterion tells
        ([{0: step(0, 0), 1: step(1, 0)}], 1),  # only the second
        ([{0: step(-1, 1), 1: step(0, 0)}, {0: step(0, 1)}], 1),  # only the third
    ],
)
def test_a_policy_that_is_evaluated_rightly_but_is_not_the_best_is_refuted(model, best):
    worse = propose([{0: actions[0]} for actions in model])
    check(worse)
    with pytest.raises(PlanningError, match="state 0 has a better action"):
        check(replace(worse, model=model))
    assert propose(model).policy[0] == best


def test_a_fault_in_the_search_cannot_reach_the_user(monkeypatch):
    monkeypatch.setattr(search, "_improve", lambda *_: False)
    with pytest.raises(PlanningError, match="failed its check"):
        solve_exactly(optimist.make("riverswim"))


def test_the_claim_fails_if_the_fast_solver_is_off(monkeypatch):
    mdp = optimist.make("riverswim")
    right = optimal.solve(mdp)
    monkeypatch.setattr(optimal, "solve", lambda _: replace(right, bias=right.bias + 1e-7))
    with pytest.raises(Refuted, match="bias"):
        require_certified(mdp)
