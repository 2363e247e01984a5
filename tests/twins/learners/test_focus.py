"""FOCUS against its paper's algorithm, written out here."""

import math

import numpy as np
import pytest

import optimist
from optimist_core.algorithms.focus import FOCUS
from optimist_core.task import Task
from optimist_verification.differential.episodic import same_plan
from optimist_verification.differential.strategies import Snapshot
from optimist_verification.replay import log_run, replay
from optimist_verification.subjects import unscored_job


def printed_q(counts, rewards, T, H, epsilon, delta=0.05):
    """Line 13 of algorithm 1."""
    S, A, _ = counts.shape
    gamma, U, N = 1 - 1 / T, math.log(9 * S * S * A * T / delta), counts.sum(axis=2)
    P, Q = counts / N[..., None], np.zeros((S, A))
    for _ in range(math.ceil(math.log((1 + 32 * H * U) / (epsilon * (1 - gamma))) / (1 - gamma))):
        V = np.minimum(Q.max(axis=1), Q.max(axis=1).min() + H)
        variance = (P * (V - (P @ V)[..., None]) ** 2).sum(axis=2)
        Q = rewards + gamma * (P @ V + np.maximum(4 * np.sqrt(variance * U / N), 32 * H * U / N))
    return Q


def river(states, visits):
    mdp = optimist.make(f"riverswim:states={states}")
    return np.rint(visits * mdp.transitions.toarray()).astype(int).reshape(states, 2, states), mdp


@pytest.mark.parametrize(("span", "H"), [(None, math.sqrt(300 / 128)), (0.1, 1), (10, 20)])
def test_the_span_test_reaches_the_values_of_the_printed_sweeps(span, H):
    counts, mdp = river(4, 10**6)
    counts[:, 0] //= 30
    task = Task(mdp.available, (0, 1), 0.05, 300, mdp.rewards)
    case = Snapshot(task, counts, mdp.rewards, 0 * mdp.rewards, time=10**9)
    plan, Q = same_plan(FOCUS(span=span), case), printed_q(counts, mdp.rewards, 300, H, 3e-7)
    V = Q.max(axis=1)
    np.testing.assert_allclose(plan.values, np.minimum(V - V.min(), H), atol=1e-6)
    assert plan.policy.tolist() == Q.argmax(axis=1).tolist()


@pytest.mark.parametrize("known_rewards", [True, False])
def test_the_twins_agree_once_the_variance_sets_the_bonus(known_rewards):
    algorithm = FOCUS(span=1, scale=0.01, known_rewards=known_rewards)
    replay(log_run(unscored_job(algorithm, optimist.make("boone-riverswim:states=3"), 5000, 0)))


def test_a_slow_plan_is_accelerated_alike_in_both_twins():
    counts = np.array([[[10**12, 10**6]], [[3 * 10**6, 10**12]]])
    rewards = np.array([[0.2], [0.7]])
    task = Task(np.ones((2, 1), bool), (0, 1), 0.05, 10**12, rewards)
    plan = same_plan(FOCUS(span=1e5), Snapshot(task, counts, rewards, 0 * rewards, 10**6))
    assert 10_000 < plan.sweeps < 10_100


def test_what_it_does_not_support_is_said():
    with pytest.raises(optimist.InputError, match="EVI or ScOpt"):
        optimist.run("focus", "riverswim", horizon=100, runs=1, certify=True)
    with pytest.raises(optimist.InputError, match="needs confidence sets"):
        optimist.check_coverage("focus")
    assert "H allows" in optimist.run("focus", "riverswim", horizon=100, runs=1).caveats[0]
