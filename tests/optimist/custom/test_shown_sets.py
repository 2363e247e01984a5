import functools

import numba
import numpy as np
import pytest
from numba.experimental import jitclass

import optimist

SMALL = {"mdp": "riverswim:states=3,noise=bernoulli", "horizon": 200, "runs": 20}


class Planning:
    def __init__(self, show):
        self.show = show

    def plan(self, statistics):
        return [1, 1, 1]

    def confidence_sets(self, statistics):
        return self.show(statistics)


class Stepped:
    def __init__(self, radius):
        self.radius, self.counts = radius, np.zeros((3, 2, 3))

    def reset(self, state):
        pass

    def play(self, state):
        return 1

    def update(self, state, action, reward, next_state):
        self.counts[state, action, next_state] += 1

    def confidence_sets(self):
        return "L1Balls", self.counts, self.radius / np.sqrt(1 + self.counts.sum(axis=2))


def balls(radius):
    return lambda s: optimist.L1Balls(s.counts, radius / np.sqrt(1 + s.visits))


def exact_rewards(statistics):
    return optimist.ConfidenceSets(statistics.reward_mean, 0, balls(9)(statistics))


@pytest.mark.parametrize(
    ("show", "misses", "tested"),
    [
        (balls(9), 0, "transitions alone"),
        (balls(0.1), 20, "transitions alone"),
        (functools.partial(optimist.confidence_sets, "ucrl2"), 0, "rewards and transitions"),
        (exact_rewards, 20, "rewards and transitions"),
    ],
)
def test_the_sets_of_each_plan_are_tested(show, misses, tested):
    found = optimist.check_coverage(Planning(show), **SMALL)
    assert (found.misses, found.tested) == ((misses,), f"{tested}, at each plan")


@pytest.mark.parametrize(
    "kind",
    [Stepped, jitclass(Stepped, {"radius": numba.float64, "counts": numba.float64[:, :, :]})],
)
def test_a_stepped_learner_shows_its_sets_too(kind):
    for radius, misses in ((9.0, 0), (0.1, 20)):
        assert optimist.check_coverage(functools.partial(kind, radius), **SMALL).misses == (misses,)


def test_sets_that_are_missing_or_of_another_kind_are_refused():
    with pytest.raises(optimist.InputError, match=r"returned 3 .*test_shown_sets.py, line"):
        optimist.check_coverage(Planning(lambda statistics: 3), **SMALL)
    with pytest.raises(optimist.InputError, match="has no method confidence_sets"):
        optimist.check_coverage(type("Blind", (), {"plan": Planning.plan}), **SMALL)
