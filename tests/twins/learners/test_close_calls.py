"""Ties at the edge of the tolerance, crowded heaps, and arms that drop out one by one."""

import numpy as np
import pytest

from optimist_core.algorithms.bandits import UCB1, Elimination, EpsilonGreedy, Greedy
from optimist_core.environments.examples import bandit
from optimist_fast.bandits.leaders import exceeds, index
from optimist_fast.learners.kl_ucb import Divergence
from optimist_fast.simulation import bandit_runs as runs
from optimist_verification.claims.agreement import same_trajectory
from optimist_verification.differential.bandits import fast_trace
from optimist_verification.subjects import unscored_job


@pytest.mark.parametrize(("lead", "third"), [(0.5e-12, 0), (1e-12, 0), (1.5e-12, 1)])
def test_a_lead_of_up_to_the_tolerance_is_a_tie(lead, third):
    job = unscored_job(Greedy(), bandit((0, lead), law="fixed"), 3, seed=0)
    assert fast_trace(job).tolist() == [0, 1, third]
    same_trajectory(job)


@pytest.mark.parametrize("algorithm", [UCB1(), EpsilonGreedy(epsilon=0.6)], ids=str)
@pytest.mark.parametrize("arms", [2, 3, 7, 12])
def test_the_twins_agree_while_the_order_of_the_arms_keeps_changing(algorithm, arms):
    for seed in range(3):
        same_trajectory(unscored_job(algorithm, bandit((0.5,) * arms, law="binomial"), 150, seed))


def test_elimination_goes_on_after_the_neighbours_of_the_best_arm_have_dropped_out():
    job = unscored_job(Elimination(), bandit((0.5, 0, 1, 0), law="fixed"), 400, 0, delta=0.5)
    n = np.arange(1, 400)
    radius = np.sqrt(np.log(4 * 4 * n**2 / 0.5) / (2 * n))
    near, far = (n[2 * radius < gap][0] for gap in (0.5, 1))
    assert np.bincount(fast_trace(job)).tolist() == [near, far, 400 - near - 2 * far, far]
    same_trajectory(job)


@pytest.mark.parametrize("total", [0, 3, 20, 39, 40])
def test_the_shortcut_of_kl_ucb_answers_for_any_bar(total):
    arm = Divergence(3.0), np.float64(total), np.float64(40), 5.0
    for bar in [0.0, *np.linspace(0.001, 1.2, 150)]:
        assert exceeds(*arm, bar) == (index(*arm) > bar)


def test_the_shortcut_of_kl_ucb_answers_for_one_fractional_reward():
    arm = Divergence(3.0), 0.3, 1.0, 1e-3
    for bar in np.linspace(0.3, 0.33, 50):
        assert exceeds(*arm, bar) == (index(*arm) > bar)


def test_a_run_moves_on_with_more_arms_than_work_between_looks(monkeypatch):
    monkeypatch.setattr(
        runs, "play", runs.play.__wrapped__
    )  # compiled code would keep the constant
    monkeypatch.setattr(runs, "WORK_BETWEEN_LOOKS", 1)
    same_trajectory(unscored_job(UCB1(), bandit((0.4, 0.6)), 10, seed=0))
