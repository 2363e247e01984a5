"""Values worked out apart from either twin."""

from dataclasses import replace

import mpmath
import numpy as np
import pytest

import optimist
from optimist_core.task import PlanningRules
from optimist_fast import runner as fast_runner
from optimist_reference import runner as reference_runner
from optimist_reference.learners import ucrl2, ucrl3
from optimist_reference.loop import Statistics
from optimist_reference.planners.evi import PlausibleModels, Problem, evi
from optimist_reference.planners.noss import evi_noss
from optimist_reference.sets.box import Boxes
from optimist_reference.sets.l1 import L1Balls
from optimist_verification.subjects import unscored_job

D = 0.05 / 252


def test_the_constants_of_ucrl3():
    assert ucrl3.level(6, 2, 0.05) == pytest.approx(D)
    computed = [ucrl3.ell(1, D), ucrl3.ell(100, D), ucrl3.beta(100, D)]
    assert computed == pytest.approx([10.324506, 17.927619, 0.467783], abs=5e-7)


@pytest.mark.parametrize(
    ("count", "n", "ends"),
    [
        (0, 1, (0, 1)),
        (0, 100, (0, 0.227850)),
        (35, 100, (0.135922, 0.589942)),
        (100, 100, (0.811147, 1)),
        (990, 1000, (0.958078, 0.999689)),
        (0, 10**6, (0, 5.33631e-5)),
    ],
)
def test_the_intervals_of_ucrl3(count, n, ends):
    assert ucrl3.interval(count, n, D) == pytest.approx(ends, rel=4e-6)


@pytest.mark.parametrize("p", [1e-300, 1e-9, 0.3, 0.41, 0.5 - 1e-12, 0.55, 0.6, 1 - 1e-12])
def test_the_sub_gaussian_constant_is_accurate_everywhere(p):
    with mpmath.workdps(60):
        exact = (mpmath.mpf(0.5) - p) / mpmath.log(1 / mpmath.mpf(p) - 1)
    assert ucrl3.g(p) == pytest.approx(float(exact), rel=1e-14)


def test_each_radius_of_ucrl2_solves_its_tail_bound():
    n, t, S, A, delta = 37, 1000, 6, 2, 0.05
    for radii, power in ((ucrl2.jaksch, 7), (ucrl2.tutorial, 6)):
        reward, l1 = radii(n, t, S, A, delta)
        assert np.exp(-2 * n * reward**2) / (delta / (2 * S * A * t)) ** power == pytest.approx(1)
        assert np.exp(-n * l1**2 / (2 * S)) / (delta / (2 * A * t)) ** power == pytest.approx(1)
    reward, l1 = ucrl2.laplace(n, t, S, A, delta)
    for deviation, events in ((reward, 2), (l1 / 2, 2**S - 2)):
        tail = np.sqrt(n + 1) * np.exp(-2 * (n * deviation) ** 2 / (n + 1))
        assert events * tail == pytest.approx(delta / (2 * S * A))


def test_worked_inner_maxima():
    centre, values = np.array([[[0, 0.5, 0.5]]]), np.array([0.0, 1, 2])
    width = np.array([0.01, 0.3, 0.3])
    box = Boxes(np.maximum(0, centre - width), centre + width)
    assert box.maximum(values).item() == pytest.approx(1.8)
    assert L1Balls(centre, np.array([[0.4]])).maximum(values).item() == pytest.approx(1.7)


def test_noss_is_optimistic_only_up_to_kappa():
    low, high = np.zeros((4, 1, 4)), np.zeros((4, 1, 4))
    low[:, 0, 0], high[:, 0, 0], high[0, 0, 1:] = (0.7, 1, 1, 1), 1, 0.1
    statistics = Statistics(4, 1)
    statistics.counts[:, 0, 0] = 100
    models = PlausibleModels(np.array([[0.0], [1], [1], [1]]), np.zeros((4, 1)), Boxes(low, high))
    problem = Problem(models, statistics, np.ones((4, 1), bool), 1e-7, 1e-9, PlanningRules())
    assert evi(problem).gains == pytest.approx(3 / 13, abs=1e-7)
    assert evi_noss(problem).gains == pytest.approx(1 / 6, abs=1e-7)


def test_handovers_to_plain_evi_are_counted():
    job = unscored_job(optimist.UCRL3(), optimist.riverswim(3), 1000, seed=0)
    hasty = replace(job, rules=PlanningRules(hand_over_after=2))
    (fast,), (reference,) = (
        runner.run_all(hasty, [0], 1, lambda steps: None)
        for runner in (fast_runner, reference_runner)
    )
    assert 0 < fast.handovers == reference.handovers < fast.episodes
    assert fast_runner.run_all(job, [0], 1, lambda steps: None)[0].handovers == 0
