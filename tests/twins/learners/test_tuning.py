"""The options growth, scale and episodes."""

from typing import ClassVar

import numpy as np
import pytest

import optimist
from optimist import UCRL2, InputError, bounds
from optimist_reference.learners import make_learner
from optimist_reference.loop import Statistics
from optimist_verification.claim import Refuted
from optimist_verification.claims.agreement import same_trajectory
from optimist_verification.differential.bookkeeping import require_stated_episodes
from optimist_verification.replay import log_run, replay
from optimist_verification.subjects import unscored_job

ONE_PAIR = optimist.MDP([[[1]]], [[0.5]], reward_range=(0, 1))
SWAP = optimist.MDP([[[0, 1]], [[1, 0]]], [[1], [0]])


def wide(n, t, S, A, delta):
    return 9 / n**0.5


def wide_box(p, n, t, S, A, delta):
    return (3 + p) / n**0.5


@pytest.mark.parametrize(
    ("options", "mdp", "starts"),
    [
        ({"growth": 2}, ONE_PAIR, [1, 2, 4, 10]),
        ({"growth": 0}, ONE_PAIR, list(range(1, 21))),
        # f(3)·2 = 1.21, f(5)·4 = 2.27, f(8)·7 = 3.57, f(12)·11 = 5.01
        ({"episodes": "vm"}, ONE_PAIR, [1, 3, 5, 8, 12, 18]),
        # From the counts (0, 0), (1, 0), (1, 1), (2, 1), (2, 2), (3, 3), (5, 4) and (7, 7)
        ({"episodes": "sum"}, SWAP, [1, 2, 3, 4, 5, 7, 10, 15]),
    ],
)
def test_episodes_start_where_worked_out_by_hand(options, mdp, starts):
    log = log_run(unscored_job(UCRL2(**options), mdp, 20, 0))
    assert list(log.episodes) == starts
    replay(log)


@pytest.mark.parametrize("rule", ["doubling", "vm", "sum"])
@pytest.mark.parametrize("growth", [0.9, 1.1])
def test_the_recount_notices_a_growth_that_is_a_tenth_off(rule, growth):
    log = log_run(unscored_job(UCRL2(episodes=rule, growth=growth), SWAP, 500, 0))
    stated = unscored_job(UCRL2(episodes=rule), SWAP, 500, 0)
    with pytest.raises(Refuted, match="ends with" if growth < 1 else "adds|goes on"):
        require_stated_episodes(stated, log.outcomes, list(log.episodes))


@pytest.mark.parametrize(
    "algorithm",
    [
        optimist.L1Radius(wide, scale=0.1),
        optimist.BoxRadius(wide_box, scale=0.1, episodes="sum"),
        optimist.KLRadius(wide, scale=0.1, growth=2),
    ],
    ids=str,
)
def test_an_own_radius_is_scaled_alike_in_both_twins(algorithm):
    replay(log_run(unscored_job(algorithm, optimist.riverswim(3), 100, 0)))
    assert "scale=0.1" in str(algorithm)


def test_scale_multiplies_the_spread_of_the_posterior():
    statistics, spreads = Statistics(2, 1), []
    statistics.counts[:], statistics.reward_mean[:] = 5000, 0.5
    for scale in (1, 0.25):
        job = unscored_job(optimist.PSRL(scale=scale), SWAP, 200, 0)
        learner = make_learner(job.algorithm, job.task, np.random.default_rng(0))
        draws = [learner.confidence_sets(statistics, 1) for _ in range(500)]
        spreads.append(np.std([(d.reward_centre, d.transitions.law[..., 0]) for d in draws], 0))
    assert spreads[1] / spreads[0] == pytest.approx(0.25, rel=0.2)
    same_trajectory(job)


@pytest.mark.parametrize("setting", ["growth=0.5", "scale=0.5", "scale=2.0", "episodes=vm"])
def test_a_tuned_learner_has_a_caveat_and_no_theorem(setting):
    result = optimist.run(f"ucrl2:{setting}", "riverswim:states=3", 100, runs=1)
    assert result.label == f"ucrl2:{setting}"
    assert result.caveats[0] == f"no regret guarantee is stated for {setting}"
    assert bounds.proven(result.algorithm, result.mdp, 100) is None


def test_a_default_that_is_spelled_out_changes_nothing():
    assert bounds.proven("ucrl2:growth=1,scale=1,episodes=doubling", SWAP, 100) is not None
    assert optimist.UCRLMix(growth=0.5).setting_caveats() == []
    assert str(optimist.UCRLMix(growth=1)) == "ucrl-mix:growth=1.0"


def test_a_subclass_sets_defaults_and_a_misspelt_one_is_refused():
    class Bare(UCRL2):
        growth, episodes = 2, "sum"

    class Constant(UCRL2):
        growth: ClassVar[float] = 2

    class Misspelt(UCRL2):
        grwoth = 2

    class Unknown(UCRL2):
        episodes = "halving"

    for kind in (Bare, Constant):
        assert list(log_run(unscored_job(kind(), ONE_PAIR, 20, 0)).episodes) == [1, 2, 4, 10]
    with pytest.raises(InputError, match="did you mean 'growth'"):
        Misspelt()
    with pytest.raises(InputError, match="episodes should be"):
        Unknown()


@pytest.mark.parametrize("setting", ["growth=-1", "growth=inf", "scale=0", "episodes=x"])
def test_a_setting_without_meaning_is_refused(setting):
    with pytest.raises(InputError, match=setting.partition("=")[0]):
        optimist.run(f"ucrl2:{setting}", SWAP, 10)
