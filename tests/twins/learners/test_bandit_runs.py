"""Whole runs and single indices, against known answers and between the engines."""

import threading

import mpmath
import numpy as np
import pytest
from hypothesis import strategies as st

import optimist
from optimist_core.algorithms.bandits import KLUCB, UCB, UCB1, Bandit, EpsilonGreedy, Greedy
from optimist_core.environments.examples import bandit
from optimist_fast.bandits.leaders import index
from optimist_fast.compiling import Abandoned
from optimist_fast.learners.kl_ucb import Divergence
from optimist_fast.runner import run_factory
from optimist_reference.learners import make_learner
from optimist_verification.claim import for_all
from optimist_verification.claims.agreement import same_trajectory
from optimist_verification.differential.bandits import fast_trace
from optimist_verification.subjects import unscored_job, variants_of

every_rule = pytest.mark.parametrize("algorithm", variants_of(Bandit), ids=str)

PINNED = {
    "ucb": ([32, 279, 689], 45.0),
    "ucb1": ([29, 218, 753], 36.5),
    "kl-ucb": ([13, 126, 861], 17.2),
    "thompson": ([4, 54, 942], 4.6),
    "elimination": ([79, 461, 460], 90.2),
    "greedy": ([1, 998, 1], 99.3),
    "egreedy": ([34, 294, 672], 47.2),
    "egreedy:schedule=decaying,c=1,d=0.3": ([55, 53, 892], 35.7),
}


@pytest.mark.parametrize("algorithm", PINNED)
def test_both_engines_give_the_pinned_run_to_the_last_bit(algorithm):
    mdp, (pulls, regret) = "bandit:means=0.2,0.7,0.8,law=binomial", PINNED[algorithm]
    fast, reference = (
        optimist.run(algorithm, mdp, horizon=1000, runs=1, seed=7, engine=engine)
        for engine in ("fast", "reference")
    )
    assert fast.visits[0, 0].tolist() == reference.visits[0, 0].tolist() == pulls
    assert fast.regret[0, -1] == pytest.approx(regret)
    assert np.array_equal(fast.regret, reference.regret)
    assert np.array_equal(fast.pseudo_regret, reference.pseudo_regret)


@every_rule
def test_the_twins_agree_on_generated_bandits_full_of_ties(algorithm):
    means = st.lists(st.sampled_from([0, 0.01, 0.3, 0.5, 0.9, 1]), min_size=1, max_size=12)
    cases = st.tuples(means, st.sampled_from(["bernoulli", "fixed", "binomial"]), st.integers(0, 9))

    def check(case):
        same_trajectory(unscored_job(algorithm, bandit(case[0], law=case[1]), 150, case[2]))

    assert for_all(cases, check, examples=15, seed=0) >= 15


def test_the_twins_agree_when_exploration_is_rarer_than_the_coin_is_tossed_ahead():
    job = unscored_job(EpsilonGreedy(epsilon=5e-4), bandit((0.1, 0.2, 0.9), law="fixed"), 20_000, 0)
    same_trajectory(job)
    assert np.any(fast_trace(job)[3:] != 2)


@every_rule
def test_an_unavailable_arm_is_never_played(algorithm):
    mdp = optimist.MDP(np.ones((1, 2, 1)), [[0, -1]], available=[[False, True]])
    result = optimist.run(algorithm, mdp, horizon=1000, runs=1)
    assert result.visits.tolist() == [[[0, 1000]]]
    assert not result.regret.any()


@every_rule
def test_the_units_of_reward_do_not_change_the_pulls(algorithm):
    means, stay = np.array([[0.25, 0.5, 0.75]]), np.ones((1, 3, 1))
    unit, wide = (
        optimist.run(algorithm, mdp, horizon=10_000, runs=2)
        for mdp in (
            optimist.MDP(stay, means, noise="bernoulli"),
            optimist.MDP(stay, 8 * means - 3, noise="bernoulli", reward_range=(-3, 5)),
        )
    )
    assert np.array_equal(unit.visits, wide.visits)
    assert np.array_equal(8 * unit.regret, wide.regret)


@every_rule
def test_threads_do_not_change_the_numbers(algorithm):
    one, two = (optimist.run(algorithm, "bandit", 20_000, runs=4, jobs=jobs) for jobs in (1, 2))
    assert np.array_equal(one.regret, two.regret)


@every_rule
def test_a_run_can_be_abandoned(algorithm):
    run = run_factory(unscored_job(algorithm, bandit(arms=1000), 10**12, 0)).start(0)
    threading.Timer(0.02, run.abandon).start()
    with pytest.raises(Abandoned):
        run.finish()


@pytest.mark.parametrize(
    ("algorithm", "mean", "expected"),
    [
        (UCB(), 0.5, 0.5 + (np.log(101 / 0.05) / 4) ** 0.5),
        (UCB1(), 0.5, 0.5 + (np.log(100) / 4) ** 0.5),
        (KLUCB(c=0), 0.5, 0.5 + (1 - 0.1**0.5) ** 0.5 / 2),
        (KLUCB(), 0, 1 - (100 * np.log(100) ** 3) ** (-1 / 8)),
        (KLUCB(), 1, 1),
        (Greedy(), 0.5, 0.5),
    ],
)
def test_the_index_after_8_of_100_pulls(algorithm, mean, expected):
    learner = make_learner(algorithm, unscored_job(algorithm, bandit(), 1, 0).task, None)
    assert learner.index(mean, 8, 101) == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize("n", [1, 30, 1e4, 1e8, 1e12])
@pytest.mark.parametrize("mean", [1e-12, 1e-3, 0.5, 0.999, 1 - 1e-12])
def test_the_fast_kl_index_solves_its_equation_at_every_count(mean, n):
    def divergence(q):
        p = mpmath.mpf(mean)
        return p * mpmath.log(p / q) + (1 - p) * mpmath.log((1 - p) / (1 - q)) if q < 1 else np.inf

    with mpmath.workdps(50):
        q = mpmath.mpf(index(Divergence(3.0), mean * n, n, 20.0))
        assert n * divergence(q - 1e-15) < 20 < n * divergence(q + 1e-15)


def test_ties_go_to_the_least_pulled_and_then_the_first():
    job = unscored_job(Greedy(), bandit((0.5, 0.25, 0.5), law="fixed"), 7, 0)
    assert fast_trace(job).tolist() == [0, 1, 2, 0, 2, 0, 2]


def test_elimination_drops_a_fixed_arm_when_twice_the_radius_falls_below_its_gap():
    n = np.arange(1, 1000)
    radius = np.sqrt(np.log(4 * 3 * n**2 / 0.05) / (2 * n))
    result = optimist.run("elimination", "bandit:means=0.1,0.9,0.5,law=fixed", 10**4, runs=1)
    assert result.visits[0, 0, [0, 2]].tolist() == [n[2 * radius < gap][0] for gap in (0.8, 0.4)]


@pytest.mark.parametrize(
    ("options", "epsilon"),
    [("epsilon=0.2", lambda t: 0.2 + 0 * t), ("schedule=decaying", lambda t: 1200 / t)],
)
def test_epsilon_greedy_explores_at_its_rate(options, epsilon):
    runs, chance = 100, np.minimum(1, epsilon(np.arange(3, 10_001))) / 2
    result = optimist.run(f"egreedy:{options}", "bandit:means=0,1", 10_000, runs)
    error = np.sqrt(np.sum(chance * (1 - chance)) / runs)
    assert result.visits[:, 0, 0].mean() == pytest.approx(1 + chance.sum(), abs=5 * error)
