"""The claims on bandit leaps notice the faults that such code invites."""

import numpy as np
import pytest

import optimist
from optimist_core.algorithms.bandits import UCB1
from optimist_fast.leaping import bandits
from optimist_reference.bandit_leaps import Leap
from optimist_verification.claim import Refuted
from optimist_verification.claims import bandit_leaps


def check(sampler):
    bandit_leaps.require_exact_law(UCB1(), sampler(UCB1(), np.random.default_rng(0)), 1500)


@pytest.fixture
def in_python(monkeypatch):
    monkeypatch.setattr(bandit_leaps, "compiled_leap", bandits.leap)


def redraw(blocks, top, size, rng):
    half = blocks.lengths[top] // 2
    for row, length in ((top, blocks.lengths[top] - half), (top + 1, half)):
        blocks.lengths[row] = length
        blocks.counts[row] = rng.multinomial(length, [0.35, 0.2, 0.45])


def test_the_kernel_passes_as_plain_python(in_python):
    check(bandit_leaps.fast_sampler)


def test_drawing_a_failed_block_again_is_caught(in_python, monkeypatch):
    monkeypatch.setattr(bandits, "_split", redraw)
    with pytest.raises(Refuted, match="law of steps"):
        check(bandit_leaps.fast_sampler)


def test_looking_only_at_the_start_of_a_block_is_caught(monkeypatch):
    def mean_at_the_start(leap, counts):
        return leap.learner.totals[0] / leap.learner.pulls[0]

    monkeypatch.setattr(Leap, "least_mean", mean_at_the_start)
    with pytest.raises(Refuted):
        check(bandit_leaps.reference_sampler)


def test_ignoring_the_order_of_rewards_is_caught(in_python, monkeypatch):
    sound = bandits._reward_and_dip
    monkeypatch.setattr(bandits, "_reward_and_dip", lambda *block: (sound(*block)[0], 0.0))
    with pytest.raises(Refuted):
        check(bandit_leaps.fast_sampler)


def test_the_leap_engine_plays_ucb1_for_a_trillion_steps():
    """The worse arm is pulled until its bonus √(2·log T/n) is about the gap."""
    mdp = optimist.bandit(means=(0.25, 0.75), law="fixed")
    visits = optimist.run("ucb1", mdp, horizon=10**12, runs=1, engine="leap").visits.ravel()
    assert visits.sum() == 10**12
    assert visits[0] == pytest.approx(2 * np.log(1e12) / 0.5**2, abs=1)
