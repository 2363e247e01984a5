"""A huge reward in one place must not blur the figures of the others."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from optimist import MDP, evaluate, garnet, riverswim, solve, solve_exactly
from optimist_fast.solvers import chains, many_digits, optimal
from optimist_fast.solvers.scaled import Scaled
from optimist_reference.solvers import precise
from optimist_verification.claim import Effort, Refuted
from optimist_verification.claims import exact

both_engines = pytest.mark.parametrize("engine", ["fast", "reference"])
penalties = pytest.mark.parametrize("penalty", [-1e10, -1e12, -1e20, -1e100])


def forbidding(penalty):
    rows = [(0, 0, 0, 1, 1), (0, 1, 1, 1, 0.9), (0, 2, 0, 1, penalty)]
    return MDP.from_outcomes(*zip(*rows, (1, 0, 1, 1, 1.01), (1, 1, 0, 1, 0), strict=True))


@both_engines
@penalties
def test_a_forbidden_action(engine, penalty):
    found = solve(forbidding(penalty), engine)
    assert (found.gain.tolist(), found.policy.tolist()) == ([1.01, 1.01], [1, 0])
    assert_allclose(found.bias, [-0.11, 0], atol=1e-15)
    assert_allclose(found.gaps, [[0.01, 0, 1.01 - penalty], [0, 1.12, np.inf]], rtol=1e-13)
    assert evaluate(forbidding(penalty), [0, 0], engine).gain.tolist() == [1, 1.01]
    assert solve_exactly(forbidding(penalty)).gain[0] * 100 == 101


@both_engines
@pytest.mark.parametrize("unit", [1e-30, 1e-8])
def test_tiny_rewards_beside_a_penalty(engine, unit):
    found = solve(MDP(np.ones((1, 3, 1)), [[unit, 1.01 * unit, -1e14 * unit]]), engine)
    assert found.gain.tolist() == [1.01 * unit]


@penalties
@pytest.mark.parametrize("trap", [False, True])
@pytest.mark.parametrize("base", [garnet(600), riverswim(60)], ids=["garnet", "river"])
def test_a_state_that_can_be_avoided_is_as_if_the_ways_to_it_were_unavailable(base, trap, penalty):
    states, actions = base.available.shape
    banned = (np.arange(states)[:, None] % 3 == 0) & (np.arange(actions) == 0)
    laws = np.pad(base.transitions.toarray(), [(0, actions), (0, 1)])
    laws[np.flatnonzero(banned)] = np.arange(states + 1) == states
    laws[-actions:, states if trap else 0] = 1
    found = solve(MDP(sparse.csr_array(laws), np.vstack([base.rewards, [penalty] * actions])))
    expected = solve(MDP(base.transitions, base.rewards, available=~banned))
    assert_allclose(found.gain[:-1], expected.gain, rtol=1e-13)
    assert_allclose(found.bias[:-1], expected.bias, atol=1e-10)
    assert_allclose(found.gaps[:-1][~banned], expected.gaps[~banned], atol=1e-10)


@both_engines
@pytest.mark.parametrize("prize", [1e20, 1e60, -1e60])
def test_a_better_cycle_is_found_on_the_way_to_a_prize_that_is_paid_once(engine, prize):
    rows = [(0, 0, 1, 1, 0), (1, 0, 2, 1, 0), (1, 1, 0, 1, 1.02), (2, 0, 3, 1, prize)]
    mdp = MDP.from_outcomes(*zip(*rows, (1, 2, 2, 1, 5), (3, 0, 3, 1, 0.5), strict=True))
    assert_allclose(solve(mdp, engine).gain, [0.51, 0.51, 0.5, 0.5], rtol=1e-14)


def test_the_claim_holds():
    exact.huge_rewards.check(Effort())


def test_the_claim_holds_for_the_solver_in_decimals(monkeypatch):
    def in_decimals(mdp):
        return many_digits.solve(Scaled(mdp), np.zeros(mdp.states, int))

    monkeypatch.setattr(optimal, "solve", in_decimals)
    exact.huge_rewards.check(Effort())


@pytest.mark.parametrize(
    "fault",
    [
        (optimal, "solve", lambda mdp: optimal._with_rescues(Scaled(mdp))),
        (chains.Chain, "unit", lambda _, reward: np.full_like(reward, abs(reward).max())),
        (precise, "reward_unit", lambda mdp, size: 0 * size + precise.reward_width(mdp)),
    ],
    ids=["fast by the table", "fast by the policy", "reference by the table"],
)
def test_the_claim_fails_if_tolerances_follow_the_spread(fault, monkeypatch):
    monkeypatch.setattr(*fault)
    with pytest.raises(Refuted):
        exact.huge_rewards.check(Effort())
