"""UCRL-bet: the steps of its proofs that are numerical, and that its checks can fail."""

import math

import numpy as np
import pytest
from scipy.special import betaln, xlogy

import optimist
from optimist import bounds
from optimist_core.algorithms.ucrl_bet import UCRLBet
from optimist_core.task import Task
from optimist_fast.learners import ucrl_bet as fast
from optimist_reference.learners.ucrl_bet import reward_bound
from optimist_verification.claim import Effort, Refuted
from optimist_verification.learners import ucrl_bet as evidence

TASK = Task(np.ones((1, 1), bool), (0, 1), 0.9, 10**12)


@pytest.mark.parametrize("n", [1, 2, 3, 10, 1000])
def test_the_portfolio_is_within_its_factor_of_the_best_stake(n):
    k = np.arange(n + 1)
    best = xlogy(k, k / n) + xlogy(n - k, 1 - k / n)
    average = betaln(k + 0.5, n - k + 0.5) - math.log(math.pi)
    assert np.max(best - average) <= math.log(2 * math.sqrt(n)) + 1e-12


def test_the_reward_bound_is_as_narrow_as_lemma_4_says():
    rng = np.random.default_rng(0)
    n = (10 ** rng.uniform(0, 18, 5000)).astype(np.int64)
    mean = rng.beta(0.2, 0.2, len(n))
    variance = mean * (1 - mean) * rng.choice([0, 1e-6, 0.5, 1], len(n))
    level = np.log(18.0 * n * (n + 1.0) / TASK.delta)
    assert np.all(reward_bound(mean, variance, n, TASK) - mean <= 3 * np.sqrt(level / n))


@pytest.mark.parametrize("n", [1, 30, 10**6])
def test_the_reward_bound_has_no_jump_at_variance_0(n):
    fixed, lifted = reward_bound(np.full(2, 0.4), np.array([0, 1e-14]), np.full(2, n), TASK)
    assert lifted == pytest.approx(fixed, abs=1e-12)


def test_check_coverage_tests_the_promise_and_not_the_balls():
    dense = "garnet:states=40,actions=1,branching=40"
    found = optimist.check_coverage("ucrl-bet", dense, horizon=1000, runs=150)
    assert (found.verdict, found.promise) == ("covers", "optimism")
    assert "lost optimism" in str(found)
    assert optimist.check_coverage(UCRLBet(scale=0.02), horizon=500, runs=100).verdict == "fails"


def test_check_coverage_refuses_what_the_promise_does_not_cover():
    with pytest.raises(optimist.InputError, match="every state can reach"):
        optimist.check_coverage("ucrl-bet", optimist.MDP(np.eye(2)[:, None], [[0], [1]]))
    with pytest.raises(optimist.InputError, match="doubling"):
        optimist.check_coverage("ucrl-bet:episodes=vm", runs=1)


@pytest.mark.parametrize("level", ["betting", "agreement"])
def test_a_level_that_is_too_low_is_refuted(monkeypatch, level):
    def lowered(*given, right=fast.Levels):
        levels = right(*given)
        return levels._replace(**{level: getattr(levels, level) / 4})

    monkeypatch.setattr(fast, "Levels", lowered)
    with pytest.raises(Refuted, match="a ball of ucrl-bet"):
        evidence.one_dimensional_events.check(Effort())


def test_narrow_sets_break_the_certified_promise_and_the_regret_bound():
    narrow, mdp = UCRLBet(scale=1e-3), optimist.riverswim(4, "bourel", noise="bernoulli")
    with pytest.raises(Refuted, match=r"the gain is at most|the span is"):
        evidence.require_promise_kept(narrow, mdp, 10**4, seed=0)
    hasty, close_arms = UCRLBet(scale=1e-6, growth=1e6), optimist.bandit(means=(0.4, 0.6))
    with pytest.raises(Refuted, match="broke the bound"):
        evidence.share_of_bound(hasty, close_arms, 10**12, 70, seed=0)


def test_the_bound_on_a_bandit_and_its_limits():
    mdp, T = optimist.bandit(means=(0.1, 0.9)), 10**6
    bound = bounds.proven("ucrl-bet", mdp, T)
    assert bound.values == pytest.approx(11 * math.sqrt(2 * T * math.log(720 * T * (T + 1))))
    assert bound.delta == 0.1
    assert bounds.proven("ucrl-bet:growth=1", mdp, T) is None
    assert bounds.proven("ucrl-bet", mdp, T, delta=0.5) is None
