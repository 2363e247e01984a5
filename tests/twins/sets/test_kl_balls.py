import math
import warnings

import cvxpy as cp
import numpy as np
import pytest

from optimist_core.algorithms.kl_ucrl import KLUCRL
from optimist_core.errors import PlanningError
from optimist_core.task import Task
from optimist_fast.sets.kl import set_kl_ball
from optimist_reference.sets import kl, kl_program
from optimist_reference.sets.kl_program import KLProgram
from optimist_reference.sets.program import solve
from optimist_verification.claim import Refuted
from optimist_verification.claims.certificates import certify_kl
from optimist_verification.differential.conversion import run_at
from optimist_verification.differential.episodic import fast_maxima
from optimist_verification.differential.strategies import Snapshot

# Counts, radius, the maximising law and the maximum, for the values 0, 1, 2.
TABLE = [
    ((5, 3, 2), 0.1, (0.320111, 0.289296, 0.390593), 1.070482),
    ((6, 4, 0), 0.5, (0.275799, 0.367731, 0.356470), 1.080671),
    ((1, 0, 0), 0.1, (0.904837, 0, 0.095163), 0.190325),
    ((1, 1), 0.1, (0.287121, 0.712879), 0.712879),
]


def one_ball(counts, radius):
    """A fast learner whose first pair has this ball, and its table of counts."""
    states = len(counts)
    table, zeros = np.zeros((states, 1, states), dtype=np.int64), np.zeros((states, 1))
    table[0, 0] = counts
    task = Task(np.ones((states, 1), dtype=bool), (0, 1), 0.05, 100)
    learner = run_at(KLUCRL(), Snapshot(task, table, zeros, zeros, 1)).learner
    set_kl_ball(learner.models.transitions, learner.statistics, 0, radius)
    return learner, table


def fast(counts, radius, values):
    return fast_maxima(one_ball(counts, radius)[0], values)[0, 0]


def reference_ball(counts, radius):
    return kl.KLBalls(np.array([[counts]]) / sum(counts), np.array([[radius]]))


def reference(counts, radius, values):
    return reference_ball(counts, radius).maximum(values)[0, 0]


@pytest.mark.parametrize("maximum", [fast, reference])
@pytest.mark.parametrize(("counts", "radius", "law", "expected"), TABLE)
def test_known_maxima(maximum, counts, radius, law, expected):
    values = np.arange(len(counts), dtype=float)
    assert maximum(counts, radius, values) == pytest.approx(expected, abs=5e-7)


@pytest.mark.parametrize(("counts", "radius", "law", "expected"), TABLE)
def test_the_conic_program_finds_the_known_laws(counts, radius, law, expected):
    program = KLProgram(np.array([counts]) / sum(counts), np.array([radius]))
    assert program.maximum(np.arange(len(counts), dtype=float)) == pytest.approx(expected, abs=5e-7)
    # The objective is flat at its optimum, so the law has half the digits of the maximum.
    assert (program.centre + program.width * program.move.value)[0] == pytest.approx(law, abs=1e-4)


@pytest.mark.parametrize("maximum", [fast, reference])
def test_a_tiny_ball_still_reaches_an_unseen_state(maximum):
    found = maximum((1, 0), 1e-10, np.array([0.0, 1.0]))
    assert found == pytest.approx(-math.expm1(-1e-10), abs=1e-13)


@pytest.mark.parametrize("radius", [1e-14, 1e-10, 1e-5, 0.3, 40.0, 1e5])
@pytest.mark.parametrize(
    "counts", [(10**13, 0, 1, 0), (1, 0, 10**13, 0), (10**13, 10**13, 0, 1), (1, 1, 1, 1)]
)
def test_lopsided_balls_against_arb(counts, radius):
    learner, table = one_ball(counts, radius)
    for values in ([0, 1, 2, 3], [0, 1, 2, 2], [0, 2, 2, 2 + 1e-12], [5, 0, 5 - 1e-9, 1]):
        values = np.array(values, dtype=float)
        assert certify_kl(learner, table, values, fast_maxima(learner, values)) == 1


@pytest.mark.parametrize("wrong", [lambda right: 0.7, lambda x: x - 1e-12, lambda x: x + 1e-11])
def test_the_certificate_rejects_the_centre_and_small_errors(wrong):
    (learner, table), values = one_ball((5, 3, 2), 0.1), np.arange(3.0)
    maxima = fast_maxima(learner, values)
    maxima[0, 0] = wrong(maxima[0, 0])
    with pytest.raises(Refuted):
        certify_kl(learner, table, values, maxima)


@pytest.mark.parametrize("factor", [0.999, 1.001])
@pytest.mark.parametrize("radius", [1, 0.1, 1e-3, 1e-4, 1e-6, 1e-8, 1e-10])
@pytest.mark.parametrize("counts", [(5, 3, 2), (6, 4, 0), (1, 0, 0), (10**9, 0, 1)])
def test_cvxpy_rejects_a_dual_whose_radius_is_off_by_a_thousandth(
    monkeypatch, counts, radius, factor
):
    ball, right = reference_ball(counts, radius), kl.dual_maximum
    ball.maximum(np.arange(3.0))
    monkeypatch.setattr(kl, "dual_maximum", lambda p, radius, u: right(p, factor * radius, u))
    with pytest.raises(PlanningError, match="differ"):
        ball.maximum(np.arange(3.0))


@pytest.mark.parametrize("wrong", range(4))
def test_each_ball_is_checked_among_balls_of_other_sizes(monkeypatch, wrong):
    centre = np.array([[[0, 0, 0], [0.5, 0.3, 0.2], [0.5, 0.5, 0], [0.1, 0.2, 0.7]]])
    balls, values = kl.KLBalls(centre, np.array([[np.inf, 2, 1e-5, 1e-16]])), np.arange(3.0)
    maxima = balls.maximum(values)
    maxima[0, wrong] -= 1e-3 * (maxima - centre @ values)[0, wrong]
    monkeypatch.setattr(kl, "dual_maximum", lambda *_: maxima)
    with pytest.raises(PlanningError, match="differ"):
        balls.maximum(values)


def test_cvxpy_confirms_the_dual_on_balls_of_every_size():
    rng = np.random.default_rng(0)
    for states in [1, 2, 3, 5, 12] * 4:
        visits = (10 ** rng.uniform(0, 13, (states, 2))).astype(np.int64)
        counts = rng.multinomial(visits, rng.dirichlet(np.full(states, 0.2), visits.shape))
        centre, radius = counts / visits[..., None], 10 ** rng.uniform(-1, 3, visits.shape) / visits
        balls = kl.KLBalls(centre, radius)
        for values in (rng.random(states), 10 ** rng.uniform(-9, 2, states)):
            assert np.all(balls.maximum(values) >= centre @ values - 1e-12)


def test_balls_are_solved_alone_when_the_joint_program_is_too_coarse(monkeypatch):
    right, sizes = KLProgram.maximum, []

    def coarse(program, values):
        sizes.append(len(program.centre))
        return right(program, values) + 1e-3 * (sizes[-1] > 1)

    monkeypatch.setattr(KLProgram, "maximum", coarse)
    balls = kl.KLBalls(np.array([[[0.5, 0.3, 0.2], [1, 0, 0]]]), np.array([[0.1, 0.1]]))
    assert balls.maximum(np.arange(3.0))[0] == pytest.approx([1.070482, 0.190325], abs=5e-7)
    assert sizes == [2, 1, 1]


def test_a_failed_program_is_an_error():
    x = cp.Variable()
    with pytest.raises(PlanningError, match="infeasible"):
        solve(cp.Problem(cp.Maximize(x), [x <= 0, x >= 1]), cp.CLARABEL, {})


def test_an_inaccurate_solve_neither_warns_nor_touches_the_warning_filters(monkeypatch):
    unreachable = dict.fromkeys(kl_program.CLARABEL_OPTIONS, 1e-30)
    monkeypatch.setattr(kl_program, "CLARABEL_OPTIONS", unreachable)
    reference((5, 3, 2), 0.1, np.arange(3.0))  # imports may set filters
    ball = reference_ball((5, 3, 2), 0.1)
    with warnings.catch_warnings(action="error"), monkeypatch.context() as patched:
        for name in ("catch_warnings", "simplefilter", "filterwarnings"):
            patched.delattr(warnings, name)
        assert ball.maximum(np.arange(3.0)) == pytest.approx(1.070482)
    assert ball._program.problem.status == cp.OPTIMAL_INACCURATE
