"""How the fast twin searches the dual, run as Python, and when Clarabel overrules the reference."""

import numpy as np
import pytest

from optimist_core.algorithms.kl_ucrl import KLUCRL
from optimist_core.errors import PlanningError
from optimist_core.task import Task
from optimist_fast.sets import kl as fast
from optimist_fast.sets.ranking import rank_states
from optimist_reference.sets import kl
from optimist_verification.differential.conversion import run_at
from optimist_verification.differential.strategies import Snapshot

COUNTS = np.array([[[5, 3, 2]], [[1, 0, 999]], [[999, 1, 1]]])
VALUES = np.array([0.0, 1, 3])
RADII = [1e-9, 1e-4, 0.01, 0.3, 3]


def searcher(radius):
    """A function from values to the maxima over three balls, which remembers its last search."""
    zeros, task = np.zeros((3, 1)), Task(np.ones((3, 1), bool), (0, 1), 0.05, 100)
    learner = run_at(KLUCRL(), Snapshot(task, COUNTS, zeros, zeros, 1)).learner
    balls, statistics, ranking = (
        learner.models.transitions,
        learner.statistics,
        learner.plan.ranking,
    )
    for pair in range(3):
        fast.set_kl_ball(balls, statistics, pair, radius)

    def maxima(values):
        rank_states(ranking, statistics, values, True)
        return np.array([fast.kl_maximum(balls, statistics, ranking, pair) for pair in range(3)])

    return maxima


@pytest.mark.parametrize("radius", RADII)
def test_the_maxima_scale_with_the_values(radius):
    plain = searcher(radius)(VALUES)
    for unit in (2.0**-60, 2.0**60):
        assert (searcher(radius)(unit * VALUES) / unit).tolist() == plain.tolist()


@pytest.mark.parametrize("radius", RADII)
def test_a_search_is_short_and_its_repetition_takes_one_evaluation(monkeypatch, radius):
    pairs, moments, maxima = [], fast._moments, searcher(radius)
    monkeypatch.setattr(fast, "_moments", lambda *given: pairs.append(given[3]) or moments(*given))
    maxima(VALUES)
    assert np.bincount(pairs).max() <= 10
    pairs.clear()
    maxima(5 * VALUES)
    assert pairs == [0, 1, 2]


@pytest.mark.parametrize(
    ("proposal", "below", "above", "taken"),
    [
        (0.5, 0.25, 4, 0.5),
        (0.25, 0.25, 4, 1),
        (4, 0.25, 4, 1),
        (np.nan, 0.25, 4, 1),
        (np.nan, 0.25, np.inf, 2),
        (100, 0.25, np.inf, 16),
        (9, 0, 4, 0.125),
        (0.01, 0, 4, 0.125),
    ],
)
def test_a_proposal_outside_the_bracket_gives_way_to_bisection(proposal, below, above, taken):
    assert fast._safeguard(proposal, below, above, floor=0.125, ceiling=16) == taken


def three_balls():
    radii = np.array([[kl.WHOLE_SIMPLEX], [0.1], [1e-3]])
    return kl.KLBalls(COUNTS / COUNTS.sum(axis=2, keepdims=True), radii)


@pytest.mark.parametrize("unit", [1e-12, 1])
def test_clarabel_notices_a_small_error_in_one_small_ball(monkeypatch, unit):
    right, error = kl.dual_maximum, np.array([[0], [0], [1.5e-5 * np.ptp(unit * VALUES)]])
    monkeypatch.setattr(kl, "dual_maximum", lambda *given: right(*given) + error)
    with pytest.raises(PlanningError, match="differ"):
        three_balls().maximum(unit * VALUES)


def test_the_reference_takes_values_that_are_shifted_or_all_equal():
    balls = three_balls()
    assert balls.maximum(VALUES - 7) == pytest.approx(balls.maximum(VALUES) - 7)
    assert balls.maximum(np.full(3, 7.0)) == pytest.approx(7)
