import math

import numpy as np
import pytest
from flint import arb, ctx
from scipy import special

import optimist
from optimist_core.algorithms.ucrl import UCRLMix
from optimist_core.task import Task
from optimist_reference.learners.ucrl_mix import ALL_IN_SHARE, STAKES, reward_bound
from optimist_verification.coverage.exact import Probe
from optimist_verification.differential.conversion import run_at
from optimist_verification.differential.episodic import fit_sets
from optimist_verification.differential.strategies import Snapshot

DELTA = 0.05


def fast_sets(counts, mean=0.0, variance=0.0):
    """The KL radius and reward bound of the first pair, with one action in each state."""
    states = len(counts)
    table, ones = np.zeros((states, 1, states), dtype=np.int64), np.ones((states, 1))
    table[0, 0] = counts
    task = Task(ones > 0, (0, 1), DELTA, 100)
    learner = run_at(UCRLMix(), Snapshot(task, table, mean * ones, variance * ones, 1)).learner
    fit_sets(learner.models, learner.statistics, 1)
    return learner.models.transitions.radius[0], learner.models.optimistic_rewards[0]


@pytest.mark.parametrize(
    "counts",
    [(1, 0), (1, 1, 1), (5, 0, 3, 2), (10**12, 0, 0), (10**12, 1, 0), (10**12,) * 7, (900, 0, 80)],
)
def test_the_radius_is_just_outside_that_of_the_mixture(counts):
    seen = [count for count in counts if count]
    n, K, S = sum(seen), len(seen), len(counts)
    with ctx.workprec(200):
        log_mixture = arb(K).lgamma() - arb(n + K).lgamma() + sum(arb(c + 1).lgamma() for c in seen)
        log_mixture -= arb(K * (K + 1) * math.comb(S, K)).log()
        log_best = sum(c * (arb(c) / n).log() for c in seen)
        exact = log_best - log_mixture - (arb(DELTA) / (2 * S)).log()
        slack = arb(fast_sets(counts)[0]) * n - exact
        assert 0 < slack < sum(1 / (12 * c) for c in seen) + 1e-10


def test_the_shares_of_the_stakes_add_up_to_at_most_one():
    assert 0.9 < ALL_IN_SHARE + sum(share for _, share in STAKES) <= 1


def richest(rewards, times, mean, d):
    """The largest log-wealth of a bet against `mean`, less the log-wealth that rejects it."""
    return max(
        special.xlogy(times, 1 - stake + stake * (1 - rewards) / (1 - mean)).sum()
        + math.log(share * d)
        for stake, share in [(1, ALL_IN_SHARE), *STAKES]
    )


@pytest.mark.parametrize(
    ("rewards", "times", "tight"),
    [
        ((0, 1), (70, 30), True),
        ((0, 1), (10**6, 9 * 10**6), True),
        ((0.25,), (40,), True),
        ((0.25, 1), (400, 3), True),
        ((0, 0.5, 1), (30, 300, 5), False),
        ((0.25, 0.5), (500, 500), False),
    ],
)
def test_a_bet_rejects_the_reward_bound(rewards, times, tight):
    """The bound sees only two moments. It loses nothing if all rewards below 1 are equal."""
    rewards, times = np.array(rewards), np.array(times)
    mean = np.average(rewards, weights=times)
    variance = np.average((rewards - mean) ** 2, weights=times)
    bound = fast_sets((times.sum(),), mean, variance)[1]
    surplus = richest(rewards, times, bound, DELTA / 2)
    assert 0 <= surplus < (1e-6 if tight else math.inf)


def test_a_fixed_reward_is_learned_at_rate_one_over_n():
    n = np.array([10**4, 10**6])
    widths = reward_bound(np.full(2, 0.5), np.zeros(2), n, math.log(0.01)) - 0.5
    assert n * widths == pytest.approx(0.5 * math.log(300), rel=1e-3)


@pytest.mark.parametrize("part", ["reward", "transition"])
def test_sets_made_for_a_larger_delta_overspend_a_small_share(part):
    law, share = np.array([0.05, 0.6, 0.35]), 0.005 / 6
    right, narrow = (Probe(UCRLMix(), 3, delta, 100).miss(part, law) for delta in (0.005, 0.5))
    assert 0 < right <= share < narrow


def test_less_than_half_the_regret_of_ucrl3_on_riverswim():
    ours, theirs = (
        optimist.run(algorithm, "riverswim", 10**5, runs=20, jobs=1).pseudo_regret[:, -1].mean()
        for algorithm in ("ucrl-mix", "ucrl3")
    )
    assert ours < theirs / 2
