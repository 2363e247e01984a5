import tracemalloc

import numpy as np
import pytest
from scipy import stats

import optimist
from optimist import MDP, InputError
from optimist_core.algorithms.base import Episodic
from optimist_verification.subjects import variants_of

FINITE = [algorithm for algorithm in variants_of(Episodic) if algorithm.name != "uccrl"]


def assert_same_numbers(one, other, runs=slice(None)):
    for name in ("regret", "pseudo_regret", "visits", "episodes", "handovers"):
        np.testing.assert_array_equal(getattr(one, name)[runs], getattr(other, name)[runs])


def test_the_engines_give_the_same_bits():
    fast, reference = (
        optimist.run("ucrl3", "riverswim:states=6", horizon=1e4, runs=1, engine=engine)
        for engine in ("fast", "reference")
    )
    assert_same_numbers(fast, reference)


def test_a_run_depends_on_the_seed_and_its_index_alone():
    def run(**settings):
        return optimist.run("ucrl3", "garnet:states=8", horizon=10**5, **settings)

    alone = run(runs=7, jobs=1)
    assert_same_numbers(alone, run(runs=7, jobs=3))
    assert_same_numbers(alone, run(runs=2), slice(2))
    assert len({*alone.pseudo_regret[:, -1], *run(runs=7, seed=1).pseudo_regret[:, -1]}) == 14


def test_regret_and_pseudo_regret_follow_from_the_visits():
    mdp = optimist.riverswim()
    result, solution = optimist.run("ucrl2", mdp, horizon=12_345, runs=3), optimist.solve(mdp)
    assert result.times[-1] == 12_345
    assert (np.diff(result.times) > 0).all()
    assert result.regret.shape == result.pseudo_regret.shape == (3, len(result.times))
    assert result.visits.sum(axis=(1, 2)).tolist() == [12_345] * 3
    earned = (result.visits * mdp.rewards).sum(axis=(1, 2))
    assert result.regret[:, -1] == pytest.approx(12_345 * solution.gain[0] - earned)
    gaps = (result.visits * solution.gaps).sum(axis=(1, 2))
    assert result.pseudo_regret[:, -1] == pytest.approx(gaps)


def test_a_checkpoint_holds_what_a_shorter_run_ends_with():
    long, short = (optimist.run("ucrl2", "riverswim", horizon, runs=2) for horizon in (5000, 500))
    np.testing.assert_array_equal(long.regret[:, long.times == 500], short.regret[:, -1:])


def test_regret_is_in_the_units_of_the_model():
    unit = optimist.riverswim(4)
    scaled = MDP(unit.transitions, 8 * unit.rewards - 2, reward_range=(-2, 6))
    one, other = (optimist.run("ucrl3", mdp, horizon=10**4, runs=2) for mdp in (unit, scaled))
    np.testing.assert_array_equal(one.visits, other.visits)
    np.testing.assert_allclose(other.regret, 8 * one.regret, atol=1e-8)


@pytest.mark.parametrize("algorithm", FINITE, ids=str)
def test_no_learner_plays_an_unavailable_action(algorithm):
    mdp = MDP([[[1], [1]]], [[5, -1]], available=[[False, True]])
    result = optimist.run(algorithm, mdp, horizon=1000, runs=1)
    assert (result.optimal_gain, result.visits.tolist()) == (-1, [[[0, 1000]]])
    assert not result.regret.any()


@pytest.mark.parametrize("algorithm", FINITE, ids=str)
def test_every_planner_stops_on_a_periodic_model(algorithm):
    cycle = MDP(np.roll(np.eye(6), 1, axis=1)[:, np.newaxis], np.eye(6)[:, :1])
    result = optimist.run(algorithm, cycle, horizon=6 * 10**6, runs=1)
    assert result.regret[0, -1] == pytest.approx(0, abs=1e-6)


def test_known_rewards_spare_the_exploration_of_rewards():
    mdp = MDP([[[1], [1]]], [[0.4, 0.6]], noise="bernoulli")
    told, untold = (
        optimist.run(optimist.UCRL2(known_rewards=known), mdp, horizon=10**4, runs=1)
        for known in (True, False)
    )
    assert told.pseudo_regret[0, -1] == 0 < untold.pseudo_regret[0, -1]


def test_a_model_with_several_gains_is_refused():
    fork = MDP([[[0, 0.5, 0.5]], [[0, 1, 0]], [[0, 0, 1]]], [[0], [0], [1]])
    with pytest.raises(InputError, match=r"one optimal gain.*state 1 has 0 and state 2 has 1"):
        optimist.run("ucrl2", fork)


def test_an_infinite_diameter_is_reported():
    one_way = MDP([[[0, 1]], [[0, 1]]], [[0], [1]])
    assert "diameter is infinite" in optimist.run("ucrl2", one_way, horizon=10).caveats[0]
    assert optimist.run("ucrl2", "riverswim", horizon=10).caveats == ()


def test_the_interval_is_students():
    result = optimist.run("ucrl3", "riverswim", horizon=1000, runs=5)
    expected = stats.ttest_1samp(result.regret[:, -1], 0).confidence_interval(0.95)
    assert result.regret_interval() == pytest.approx(tuple(expected))


def test_memory_does_not_grow_with_the_horizon():
    def peak(horizon):
        tracemalloc.start()
        optimist.run("ucrl2", "riverswim", horizon=horizon, runs=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(10)  # loads the compiled code
    assert peak(10**8) < peak(10**4) + 50_000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"algorithm": 3}, "a name, an object.*got 3"),
        ({"mdp": 3}, "got 3"),
        ({"horizon": 2.5}, "horizon.*2.5"),
        ({"delta": float("nan")}, "delta.*nan"),
        ({"mdp": "garnet:states=1000", "engine": "reference"}, "in the reference"),
        ({"mdp": "garnet:states=1000", "runs": 10**6}, "runs × states × actions"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        optimist.run(**{"algorithm": "ucrl2", "mdp": "riverswim"} | arguments)


def test_typed_constructors_check_their_options():
    with pytest.raises(InputError, match="planner should be 'noss' or 'evi', got 'vi'"):
        optimist.UCRL3(planner="vi")
    with pytest.raises(InputError, match="did you mean 'planner'"):
        optimist.UCRL3(planer="evi")
