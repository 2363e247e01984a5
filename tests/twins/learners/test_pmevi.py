"""PMEVI's estimator, region and projection, and its two corrected misprints."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog

import optimist
from optimist_core.algorithms.pmevi import PMEVI
from optimist_fast.planners.pmevi import bias_difference
from optimist_fast.simulation.episodic_runs import RunFactory
from optimist_reference.commutes import Commutes
from optimist_reference.learners.pmevi import projection, tightest
from optimist_reference.runner import Run
from optimist_verification.replay import log_run, replay
from optimist_verification.subjects import unscored_job

RIVER = optimist.make("boone-riverswim:states=3")
PRIOR = "h0-h1<=-2;h1-h2<=-2"


def test_legs_worked_by_hand():
    """The states 1 0 0 2 1 2 0, with a mean reward of 1/2."""
    commutes = Commutes(3)
    commutes.arrive(1)
    for reward, state in [(1, 0), (0, 0), (0, 2), (1, 1), (0, 2), (1, 0)]:
        commutes.step(reward, state)
    assert commutes.legs.tolist() == [[0, 1, 1], [2, 0, 2], [1, 1, 0]]
    assert_allclose(commutes.bias_differences[0], [0, (-0.5 - 0.5) / 3, (-1 - 0.5) / 2])


def test_the_estimates_have_the_sign_and_size_of_the_true_differences():
    run = RunFactory(unscored_job(PMEVI(), RIVER, 10**7, seed=0)).start(0)
    run.finish()
    bias, commutes = optimist.solve(RIVER).bias, run.learner.planner.commutes
    for state, other in [(0, 1), (1, 2), (2, 0)]:
        truth = bias[state] - bias[other]
        assert bias_difference(commutes, state, other) == pytest.approx(truth, rel=0.5)


@pytest.mark.parametrize("seed", range(5))
def test_the_projection_solves_the_linear_programs(seed):
    rng, unit = np.random.default_rng(seed), np.eye(5)
    inside, values = rng.normal(size=5), 3 * rng.normal(size=5)
    bounds = inside[:, None] - inside + rng.exponential(size=(5, 5))
    rows, below = (unit[:, None] - unit).reshape(25, 5), [(None, value) for value in values]
    expected = [-linprog(-goal, rows, bounds.ravel(), bounds=below).fun for goal in unit]
    assert_allclose(projection(tightest(bounds), values), expected, atol=1e-9)


def problems(job):
    """Those of the reference's episodes."""
    run, found = Run(job, 0), []
    solve = run.learner.solve
    run.learner.solve = lambda problem: found.append(problem) or solve(problem)
    run.finish(int)
    return found


@pytest.mark.parametrize("model", ["boone-riverswim:states=3", "garnet:states=5,noise=bernoulli"])
@pytest.mark.parametrize("scale", [0.003, 0.03])
def test_the_twins_agree_where_the_estimates_bind(model, scale):
    job = unscored_job(PMEVI(scale=scale), optimist.make(model), 3000, seed=0)
    log = log_run(job)
    replay(log)
    run = RunFactory(job).start(0)
    planner, episodes = run.learner.planner, run.episodes()
    next(episodes)
    binding = 0
    for _, problem in zip(episodes, problems(job), strict=True):
        assert_allclose(planner.region, problem.region, atol=1e-8)
        assert_allclose(planner.mitigation, problem.mitigation.ravel(), rtol=1e-8)
        binding += planner.tied.any() and np.isfinite(planner.mitigation).any()
    assert binding > 0


def test_estimates_that_contradict_the_prior_are_set_aside():
    job = unscored_job(PMEVI(scale=1e-6, prior="h0-h1<=-4.5"), RIVER, 3000, seed=0)
    replay(log_run(job))
    last = problems(job)[-1]
    assert last.region[0, 1] == -4.5
    assert last.region[1, 0] == pytest.approx(3000**0.2)


@pytest.mark.parametrize("sets", ["ucrl2-laplace", "ucrl2b"])
def test_the_twins_agree_with_a_prior_and_other_sets(sets):
    log = log_run(unscored_job(PMEVI(sets=sets, prior=PRIOR), RIVER, 2000, seed=0))
    replay(log)
    for episode in log.episodes.values():
        assert np.diff(episode.plan.values + episode.plan.gains).min() > 2 - 1e-9


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        ("h0<=h1", "should list bounds"),
        ("h0-h3<=1", "states below 3"),
        ("h0-h1<=-1;h1-h0<=0.5", "contradict"),
        ("h0-h1<=-3;h1-h2<=-3", "needs a bias span of 6"),
    ],
)
def test_a_bad_prior_is_refused(prior, message):
    with pytest.raises(optimist.InputError, match=message):
        optimist.run(f"pmevi:prior={prior}", RIVER, horizon=5000, runs=1)


def test_a_wrong_prior_and_a_short_horizon_are_caveats():
    caveats = optimist.run("pmevi:prior=h2-h0<=0", RIVER, horizon=100, runs=1).caveats
    assert "above T^(1/5)" in caveats[0]
    assert "breaks the prior" in caveats[1]


def test_the_leap_engine_plays_it_step_by_step():
    stepped, leapt = (
        optimist.run("pmevi", RIVER, horizon=10**6, runs=2, engine=engine).regret
        for engine in ("fast", "leap")
    )
    assert np.array_equal(stepped, leapt)
