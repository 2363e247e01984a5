"""Each check of the bandit rules rejects a planted fault."""

import math

import pytest

from optimist_core.algorithms.bandits import UCB1, EpsilonGreedy, Greedy
from optimist_fast.bandits.leaders import Hoeffding
from optimist_fast.learners import ucb1 as fast_ucb1
from optimist_reference.bandits import IndexLearner
from optimist_reference.learners import elimination, ucb
from optimist_verification.claim import Effort, Refuted
from optimist_verification.claims import bandits
from optimist_verification.differential import bandits as checks
from optimist_verification.learners import elimination as elimination_evidence
from optimist_verification.learners import ucb as ucb_evidence


@pytest.mark.parametrize("claim", [bandits.indices, bandits.long_runs], ids=lambda c: c.name)
def test_a_bonus_that_is_half_a_percent_too_large(monkeypatch, claim):
    monkeypatch.setattr(fast_ucb1, "Hoeffding", lambda **_: Hoeffding(2.02, 1))
    with pytest.raises(Refuted, match="ucb1"):
        claim.check(Effort())


@pytest.mark.parametrize(("answer", "message"), [(True, "made up"), (False, "not seen")])
def test_a_shortcut_that_ignores_the_bar(monkeypatch, answer, message):
    monkeypatch.setattr(checks, "exceeds", lambda *_: answer)
    with pytest.raises(Refuted, match=message):
        bandits.indices.check(Effort())


def test_an_elimination_radius_without_the_number_of_arms(monkeypatch):
    right = elimination.radius
    monkeypatch.setattr(elimination, "radius", lambda n, _, delta: right(n, 1, delta))
    with pytest.raises(Refuted, match="radius"):
        elimination_evidence.radii.check(Effort())


def test_ties_broken_by_position_alone(monkeypatch):
    monkeypatch.setattr(IndexLearner, "_best", lambda _, indices: int(indices.argmax()))
    with pytest.raises(Refuted, match="step"):
        bandits.trajectories.check(Effort())


@pytest.mark.parametrize(
    ("claim", "module", "radius"),
    [
        (ucb_evidence.covers, ucb, lambda n, t, delta: math.sqrt(math.log(t / delta) / (2 * n))),
        (
            elimination_evidence.covers,
            elimination,
            lambda n, K, delta: math.sqrt(math.log(2 * K / delta) / (2 * n)),
        ),
    ],
    ids=["half the radius", "a radius for one sample size"],
)
def test_intervals_that_are_too_narrow(monkeypatch, claim, module, radius):
    monkeypatch.setattr(module, "radius", radius)
    with pytest.raises(Refuted, match="misses"):
        claim.check(Effort())


@pytest.mark.parametrize("algorithm", [Greedy(), EpsilonGreedy()], ids=str)
def test_linear_regret_is_not_taken_for_fading(algorithm):
    with pytest.raises(Refuted, match="may stall"):
        bandits.require_fading(algorithm, Effort())


def test_fading_regret_is_not_taken_for_linear():
    with pytest.raises(Refuted, match="only"):
        bandits.require_stalling(UCB1(), Effort())
