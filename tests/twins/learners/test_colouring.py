import numpy as np
import pytest

import optimist
from optimist import MDP, Colouring, InputError, exact_colouring
from optimist_verification.coverage.sampled import count_misses
from optimist_verification.replay import log_run, replay
from optimist_verification.subjects import unscored_job


@pytest.mark.parametrize("size", [3, 5, 12])
def test_a_torus_needs_one_colour_per_action_and_one_for_the_goal(size):
    mdp = optimist.torus(size)
    colouring = exact_colouring(mdp)
    assert (len(np.unique(colouring.colours)), colouring.support) == (5, 4)
    assert colouring.neighbours.shape == (size**2, 4, 4)
    assert colouring.violations(mdp) == []


def test_a_grid_with_walls_has_a_colour_for_each_way_to_be_blocked():
    # Free, or blocked on 0 to 2 sides; the same with the way ahead blocked; and the goal.
    mdp = optimist.four_room()
    colouring = exact_colouring(mdp, across_actions=True)
    laws = np.sort(mdp.transitions.toarray().round(9), axis=1)[:, :-5:-1]
    profiles = {tuple(law) for law in laws}
    assert profiles == {
        (0.7, 0.1, 0.1, 0.1),
        (0.7, 0.2, 0.1, 0),
        (0.7, 0.3, 0, 0),
        (0.8, 0.1, 0.1, 0),
        (0.9, 0.1, 0, 0),
        (1, 0, 0, 0),
    }
    assert len(np.unique(colouring.colours)) == len(profiles)
    assert colouring.violations(mdp) == exact_colouring(mdp).violations(mdp) == []


def near_twins():
    """Two pairs alike within 0.1 once translated, with mass beyond their listed neighbour."""
    laws = [[[0.1, 0.8, 0.1]], [[0.15, 0.1, 0.75]], [[1, 0, 0]]]
    colouring = Colouring([[0], [0], [1]], [[[1]], [[2]], [[-1]]], support=3)
    return MDP(laws, [[0.5], [0.54], [1]], noise="bernoulli"), colouring


def test_validity_depends_on_epsilon():
    mdp, colouring = near_twins()
    assert colouring.violations(mdp, 0.1) == []
    assert colouring.violations(mdp, 0.09) == ["translated laws of colour 0 differ by 0.1 > 0.09"]
    assert "mean rewards of colour 0 differ by 0.04" in colouring.violations(mdp, 0.03)[0]
    narrow = Colouring(colouring.colours, colouring.neighbours)
    assert narrow.violations(mdp, 0.1) == ["colour 0 reaches 3 > 1 coordinates"]


def test_an_invalid_colouring_is_reported_and_a_misshapen_one_refused():
    mdp, colouring = near_twins()
    algorithm = optimist.ColoredUCRL2(colouring=colouring)
    assert "not valid" in optimist.run(algorithm, mdp, horizon=10).caveats[0]
    with pytest.raises(InputError, match="the model's shape"):
        optimist.run(algorithm, "riverswim")


@pytest.mark.parametrize("listed", [[0, 0], [-1, 0], [0, 2], [0, -2]])
def test_neighbours_must_begin_a_bijection(listed):
    with pytest.raises(InputError, match="state 1, action 0"):
        Colouring([[0], [0]], [[[0, 1]], [listed]])


def test_sparse_coordinates_are_those_of_the_bijection():
    colouring = Colouring([[0]] * 5, [[[3, 1]], [[4, -1]], [[-1, -1]], [[0, 4]], [[2, 3]]])
    for state in range(5):
        states = np.array(colouring.bijection(state, 0))
        assert colouring.coordinates(np.full(5, state), states).tolist() == [0, 1, 2, 3, 4]


def test_the_reference_replays_pooled_runs_and_the_sets_cover():
    mdp, colouring = near_twins()
    approximate = optimist.ColoredUCRL2(colouring=colouring, epsilon=0.1)
    for algorithm, model in ((approximate, mdp), (optimist.ColoredUCRL2(), optimist.torus(3))):
        replay(log_run(unscored_job(algorithm, model, 3000, seed=0)))
        assert count_misses(unscored_job(algorithm, model, 10**5, seed=0), runs=3) == 0


def test_the_sets_lose_the_model_without_their_epsilon():
    mdp, colouring = near_twins()
    for epsilon, misses in ((0.1, 0), (0, 1)):
        algorithm = optimist.ColoredUCRL2(colouring=colouring, epsilon=epsilon)
        assert count_misses(unscored_job(algorithm, mdp, 2 * 10**6, seed=0), runs=1) == misses
