"""The sum that evaluates large chains, against the equations that it stands in for."""

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from optimist import analysis
from optimist_core.environments import garnet
from optimist_core.mdp import MDP
from optimist_fast.solvers import chains
from optimist_verification.claim import Effort, Refuted
from optimist_verification.claims import known_models


@pytest.mark.parametrize(("states", "branching"), [(200, 5), (700, 2), (3000, 3), (3000, 10)])
def test_the_sum_agrees_with_the_equations(states, branching, monkeypatch):
    mdp = garnet(states, branching=branching)
    with monkeypatch.context() as patch:
        patch.delattr(chains, "Equations")
        summed = analysis.solve(mdp)
    monkeypatch.setattr(chains, "sum_series", lambda *_: None)
    solved = analysis.solve(mdp)
    assert_array_equal(summed.policy, solved.policy)
    assert_allclose(summed.gain, solved.gain, rtol=0, atol=1e-15)
    assert_allclose(summed.bias, solved.bias, rtol=0, atol=2e-14)
    assert_allclose(summed.gaps, solved.gaps, rtol=0, atol=2e-14)


@pytest.fixture
def summing_small_chains(monkeypatch):
    monkeypatch.setattr(chains, "DENSE_STATES", 0)


@pytest.mark.parametrize("name", ["optimal_gain", "optimal_bias", "given_policy"])
def test_the_claims_hold_if_small_chains_are_summed_too(name, summing_small_chains):
    getattr(known_models, name).check(Effort())


def test_a_sum_that_stops_early_is_caught(summing_small_chains, monkeypatch):
    monkeypatch.setattr(chains, "FLAT", 1e8)
    with pytest.raises(Refuted):
        known_models.given_policy.check(Effort())


@pytest.mark.parametrize("chance", [1e-6, 1e-20])
def test_a_rare_fall_from_a_chain_that_mixes_quickly_is_seen(chance):
    chain = garnet(600, actions=1)
    fall = sparse.coo_array(([chance], ([0], [600])), (601, 601))
    mdp = MDP(sparse.block_diag([chain.transitions, [[1]]]) + fall, [*chain.rewards, [0.25]])
    assert_allclose(analysis.solve(mdp).gain, 0.25, rtol=1e-14)
