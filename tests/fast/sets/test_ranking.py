"""The ranking and the kernels that read it, run as plain Python against their definitions."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from optimist import MDP
from optimist_fast.planners.noss import left_out_value
from optimist_fast.sets.kl import kl_maximum, set_kl_ball, whole_kl_balls
from optimist_fast.sets.ranking import new_ranking, rank_states
from optimist_fast.statistics import make_layout, no_statistics, observe
from optimist_reference.sets.kl import dual_maximum


def one_pair(counts, values):
    """The layout, statistics and ranking of a model whose first pair has these counts."""
    states = len(values)
    layout = make_layout(MDP(np.full((states, 1, states), 1 / states), np.zeros((states, 1))), None)
    statistics, ranking = no_statistics(layout), new_ranking(states, states**2)
    for state in np.flatnonzero(counts):
        observe(statistics, 0, state, 0.0, counts[state])
    rank_states(ranking, statistics, values, True)
    return layout, statistics, ranking


@pytest.mark.parametrize("states", [14, 50, 130])
def test_many_states_are_ranked(states):
    values = np.random.default_rng(0).random(states)
    _, _, ranking = one_pair(np.ones(states, int), values)
    assert_array_equal(ranking.order, np.argsort(-values))
    assert_array_equal(ranking.place[:states], np.arange(states))


@pytest.mark.parametrize("cap", [0.01, 0.1, 0.15, 0.3, 1])
def test_the_value_left_out_of_a_support(cap):
    values, counts = np.linspace(1, 0, 12), np.isin(range(12), [1, 4]).astype(int)
    _, statistics, ranking = one_pair(counts, values)
    for extras in range(11):
        outside = values[counts == 0][extras:]
        masses = np.diff(np.minimum(1, cap * np.arange(len(outside) + 1)))
        found = left_out_value(statistics, ranking, 0, cap, extras)
        assert found == pytest.approx(masses @ outside, abs=1e-14)


def test_a_kl_search_does_not_step_past_the_best_unseen_state():
    counts, radius = np.array([1, 1, 0]), 0.3
    layout, statistics, ranking = one_pair(counts, np.array([1.0, 0, 0]))
    balls = whole_kl_balls(layout)
    set_kl_ball(balls, statistics, 0, radius)
    kl_maximum(balls, statistics, ranking, 0)
    values = np.array([1, 0, 1 + balls.guess[0] * (1 + 4e-5)])
    rank_states(ranking, statistics, values, False)
    balls.guess[0] *= 1 + 5e-5
    expected = dual_maximum(counts[None] / 2, np.array([radius]), values).item()
    assert 0 <= kl_maximum(balls, statistics, ranking, 0) - expected < 1e-12
