"""The guess of the span, and what it does to a run."""

import numpy as np
import pytest

import optimist
from optimist_core.algorithms.regal import REGAL
from optimist_fast.planners.evi import at_time
from optimist_fast.planners.scopt import new_scopt
from optimist_reference.learners.regal import guessed_span
from optimist_verification.replay import log_run, replay
from optimist_verification.subjects import unscored_job

UNREACHABLE = optimist.make("span-example:chance=0")


@pytest.mark.parametrize(
    ("time", "span"), [(1, 1), (2, 2), (16, 2), (17, 4), (65_536, 16), (65_537, 32), (10**12, 1024)]
)
def test_the_guess_doubles_after_each_power_of_16(time, span):
    planner = new_scopt(REGAL(), unscored_job(REGAL(), UNREACHABLE, 10, seed=0).task)
    assert guessed_span(time) == at_time(planner, time).span == span


def test_the_twins_agree_where_the_guess_binds():
    log = log_run(unscored_job(REGAL(scale=0.02), UNREACHABLE, 5000, seed=0))
    replay(log)
    spans = {round(np.ptp(episode.plan.values), 9) for episode in log.episodes.values()}
    assert {8, 16} <= spans


def test_it_learns_where_the_diameter_is_infinite():
    result = optimist.run("regal", UNREACHABLE, horizon=10**6, runs=2)
    plain = optimist.run("ucrl2", UNREACHABLE, horizon=10**6, runs=2)
    assert result.regret[:, -1].max() < plain.regret[:, -1].min() / 4
    assert "our computable reading" in result.caveats[0]
