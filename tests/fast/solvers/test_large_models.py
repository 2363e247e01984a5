"""The fast twin's sparse, iterative and rescue paths, which generated models are too small for."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from optimist import analysis
from optimist_core.environments import garnet, riverswim
from optimist_core.environments.grids import torus
from optimist_core.errors import PlanningError
from optimist_core.mdp import MDP
from optimist_fast.solvers import optimal


def assert_certified(mdp, solution):
    """For any h, the optimal gain lies between the least and the greatest entry of Th − h."""
    worth = mdp.rewards + (mdp.transitions @ solution.bias).reshape(mdp.rewards.shape)
    rounding = 1e-13 + 1e-15 * abs(solution.bias).max()
    assert len(set(solution.gain)) == 1
    assert_allclose(worth.max(axis=1) - solution.bias, solution.gain, rtol=0, atol=rounding)


@pytest.mark.parametrize("branching", [1, 2, 5])
def test_a_garnet_with_ten_thousand_states(branching):
    mdp = garnet(10_000, branching=branching)
    solution = analysis.solve(mdp)
    assert_certified(mdp, solution)
    shares = analysis.evaluate(mdp, solution.policy).stationary
    paid = mdp.rewards[np.arange(mdp.states), solution.policy]
    assert shares @ paid == pytest.approx(solution.gain[0], abs=1e-13)
    assert shares @ solution.bias == pytest.approx(0, abs=1e-13)


@pytest.mark.parametrize(("downstream", "gain"), [(0.005, 3 / 7), (0.5, 0.5)])
def test_a_river_with_a_thousand_states(downstream, gain):
    river = riverswim(1000)
    rewards = river.rewards.copy()
    rewards[0, 0] = downstream
    mdp = MDP(river.transitions, rewards)
    solution = analysis.solve(mdp)
    assert solution.gain[0] == pytest.approx(gain, abs=1e-15)
    assert_certified(mdp, solution)


@pytest.mark.parametrize("seed", range(3))
def test_a_shuffled_river_with_random_rewards(seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(600)
    table = riverswim(600).transitions.toarray().reshape(600, 2, 600)
    mdp = MDP(table[order][:, :, order], rng.random((600, 2)))
    assert_certified(mdp, analysis.solve(mdp))


@pytest.mark.parametrize(("size", "chance"), [(3, 1e-18), (1500, 1e-6)])
def test_two_halves_joined_by_a_rare_move(size, chance):
    # Equal halves hold shares of 3 to 1, as the way back is three times as likely as the way over.
    half = garnet(size, actions=1, branching=3).transitions
    links = sparse.coo_array(([chance, 3 * chance], ([0, size], [size, 0])), (2 * size, 2 * size))
    mdp = MDP(sparse.block_diag([half, half]) + links, np.repeat([[1.0], [0.0]], size, axis=0))
    found = analysis.evaluate(mdp, np.zeros(2 * size))
    assert found.gain[0] == pytest.approx(0.75, abs=chance + 1e-14)
    assert found.stationary[:size].sum() == pytest.approx(found.gain[0], abs=1e-13)


@pytest.mark.parametrize("way_back", [[], [(1200, 1, 0, 1, 0)]])
def test_a_model_that_mixes_too_slowly_is_refused_not_misjudged(way_back):
    # The optimal gain is 1, not 1/2, but it takes 2^1200 steps to get to the state that pays it.
    rows = [(0, 1, 0, 1, 0.5), (1200, 0, 1200, 1, 1), *way_back]
    rows += [(state, 0, to, 0.5, 0) for state in range(1200) for to in (0, state + 1)]
    with pytest.raises(PlanningError, match="the bias should fit in a float"):
        analysis.solve(MDP.from_outcomes(*zip(*rows, strict=True)))


def test_a_large_grid_takes_few_rounds_of_policy_iteration(monkeypatch):
    chains, chain = [], optimal.Chain
    monkeypatch.setattr(optimal, "Chain", lambda *given: chains.append(given) or chain(*given))
    mdp = torus(110)
    solution = analysis.solve(mdp)
    assert_certified(mdp, solution)
    assert len(chains) <= 10

    monkeypatch.setattr(optimal, "LARGE_MODEL", mdp.states)
    plain = analysis.solve(mdp)
    assert len(chains) > 20
    assert_allclose(solution.gain, plain.gain, rtol=0, atol=1e-14)
    assert_allclose(solution.bias, plain.bias, rtol=0, atol=1e-11)
    assert_allclose(solution.gaps, plain.gaps, rtol=0, atol=1e-11)
