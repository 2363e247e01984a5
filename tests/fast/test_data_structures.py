"""The fast twin's data structures, against their definitions. Kernels run as plain Python here."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from optimist import MDP, Colouring, garnet
from optimist_core.task import Task
from optimist_fast.bandits import leaders
from optimist_fast.bandits.hoeffding import MEAN_ALONE
from optimist_fast.bandits.turns import Arms
from optimist_fast.layout import make_layout
from optimist_fast.planners.noss import left_out_value
from optimist_fast.sets.kl import kl_maximum, set_kl_ball, whole_kl_balls
from optimist_fast.sets.ranking import new_ranking, rank_states
from optimist_fast.simulation import sampling
from optimist_fast.statistics import no_statistics, observe, share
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


@pytest.mark.parametrize("seed", range(4))
def test_pairs_of_one_colour_share_translated_samples(seed):
    rng, mdp = np.random.default_rng(seed), garnet(7, 2, 3, seed, "bernoulli")
    neighbours = rng.permuted(np.tile(np.arange(7), (7, 2, 1)), axis=2)[..., :3]
    neighbours[rng.integers(4, size=(7, 2, 1)) <= np.arange(3)] = -1
    colouring, outcomes = Colouring(rng.integers(4, size=(7, 2)), neighbours), mdp.outcomes
    statistics, colours = no_statistics(make_layout(mdp, colouring)), colouring.colours.ravel()
    counts, rewards = np.zeros((14, 7), int), [[] for _ in colours]
    for outcome in rng.integers(len(outcomes.pair), size=30):
        played, reward, times = outcomes.pair[outcome], rng.random(), int(rng.integers(1, 4))
        observe(statistics, played, outcome, reward, times)
        share(statistics)
        coordinate = colouring.bijection(*divmod(played, 2)).index(outcomes.next_state[outcome])
        for pair in np.flatnonzero(colours == colours[played]):
            counts[pair, colouring.bijection(*divmod(pair, 2))[coordinate]] += times
            rewards[pair] += [reward] * times
    for pair in np.flatnonzero(counts.any(axis=1)):
        seen = statistics.seen[statistics.first[pair] : statistics.last_seen[pair]]
        found = np.bincount(statistics.successor[seen], statistics.samples[seen], 7)
        assert_array_equal(found, counts[pair])
        moments = statistics.reward_mean[pair], statistics.reward_variance[pair]
        assert_allclose(moments, [np.mean(rewards[pair]), np.var(rewards[pair])], atol=1e-15)


class Constant:
    def __init__(self, value):
        self.random = lambda: value


@pytest.mark.parametrize(("states", "fan"), [(256, 128), (257, 2), (130, 129), (9, 9), (7, 7)])
def test_the_table_of_moves_holds_any_state_and_any_outcome(states, fan):
    laws = np.eye(states)
    laws[0] = (np.arange(states) >= states - fan) / fan
    outcome_table = sampling.make_outcome_table(MDP(laws[:, None], np.zeros((states, 1))))
    columns = sampling.empty_columns(outcome_table, 1)
    sampling.write_column(outcome_table, columns, 0, 0)
    for cell in range(256):
        outcome = int((cell + 0.99) * fan / 256)
        drawn = sampling.draw(outcome_table, columns, 0, cell, Constant(0.99))
        assert drawn == (outcome, states - fan + outcome)
    assert (
        sampling.draw(outcome_table, columns, 0, 255, rng=None)[1] == states - 1
    )  # no edge lies there


def test_the_best_ceiling_stays_on_top_whichever_arm_changes():
    rng, count = np.random.default_rng(0), 9
    heap = leaders.no_leaders(MEAN_ALONE, Task(np.ones((1, count), bool), (0, 1), 0.05, 100))
    arms = Arms(np.ones(count), rng.random(count))
    for arm in rng.integers(count, size=60):
        arms.totals[arm] = rng.random()
        leaders.catch_up(heap, arms, arm, count + 1)
        assert_array_equal(heap.ceiling[heap.node], arms.totals)
        below = np.arange(2, count + 1)
        assert (heap.ceiling[below // 2] >= heap.ceiling[below]).all()
