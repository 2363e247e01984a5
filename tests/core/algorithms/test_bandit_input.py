"""The `bandit` environment, the rules' options, refusals and caveats."""

import numpy as np
import pytest

import optimist
from optimist.names import as_algorithm
from optimist_core.algorithms.bandits import MAX_ARMS, Bandit
from optimist_verification.subjects import variants_of


def caveats(algorithm, mdp):
    return " ".join(optimist.run(algorithm, mdp, horizon=1, runs=1, engine="reference").caveats)


def test_arms_are_evenly_spaced():
    assert optimist.make("bandit:arms=5").rewards[0] == pytest.approx([0.1, 0.3, 0.5, 0.7, 0.9])
    assert optimist.make("bandit").actions == 10


@pytest.mark.parametrize(("law", "share"), [("bernoulli", 1), ("binomial", 0.1), ("fixed", 0)])
def test_each_law_has_the_listed_means_and_its_own_variance(law, share):
    mdp, means = optimist.make(f"bandit:means=0,0.25,0.9,1,law={law}"), np.array([0, 0.25, 0.9, 1])
    outcomes = mdp.outcomes
    squares = outcomes.probability * (outcomes.reward - means[outcomes.pair]) ** 2
    assert mdp.reward_range == (0, 1)
    assert mdp.rewards[0] == pytest.approx(means)
    assert np.bincount(outcomes.pair, squares) == pytest.approx(share * means * (1 - means))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("means=0.1,1.5", "means should be less than or equal to 1, got '1.5'"),
        ("means=0.1,nan", "means .* got 'nan'"),
        ("means=", "means .* got ''"),
        ("means=0.1,0.2,arms=2", "not both"),
        ("arms=1", "arms should be greater than or equal to 2"),
        ("arms=1e9", "arms should be less than or equal to 100000"),
        ("law=normal", "law should be 'bernoulli', 'fixed' or 'binomial'"),
    ],
)
def test_a_bad_bandit_is_refused(options, message):
    with pytest.raises(optimist.InputError, match=message):
        optimist.make(f"bandit:{options}")


@pytest.mark.parametrize(
    ("algorithm", "message"),
    [
        ("egreedy:epsilon=1.1", "epsilon should be less than or equal to 1"),
        ("egreedy:d=0.1", "d is not an option of schedule=constant"),
        ("egreedy:schedule=decaying,epsilon=0.1", "epsilon is not an option of schedule=decaying"),
        ("egreedy:schedule=decaying,d=0", "d should be greater than"),
        ("kl-ucb:c=-1", "c should be greater than or equal to 0"),
    ],
)
def test_a_bad_option_is_refused(algorithm, message):
    with pytest.raises(optimist.InputError, match=message):
        as_algorithm(algorithm)


@pytest.mark.parametrize("algorithm", variants_of(Bandit), ids=str)
def test_several_states_are_refused(algorithm):
    with pytest.raises(optimist.InputError, match="needs one state, got 6"):
        optimist.run(algorithm, "riverswim")


def test_too_many_arms_are_refused():
    mdp = optimist.MDP(np.ones((1, MAX_ARMS + 1, 1)), np.zeros((1, MAX_ARMS + 1)))
    with pytest.raises(optimist.InputError, match="at most 100,000 arms, got 100,001"):
        optimist.run("ucb", mdp)


@pytest.mark.parametrize(
    ("algorithm", "message"),
    [
        ("greedy", "no regret guarantee"),
        ("egreedy", "linear regret"),
        ("egreedy:schedule=decaying,c=5", "c > 5"),
        ("egreedy:schedule=decaying,d=0.21", "smallest gap, 0.2 of the reward range"),
        ("kl-ucb:c=0", "c >= 3"),
    ],
)
def test_an_unmet_assumption_is_reported(algorithm, message):
    assert message in caveats(algorithm, "bandit:means=0.1,0.3,0.3")


@pytest.mark.parametrize(
    "algorithm",
    ["ucb", "ucb1", "kl-ucb", "thompson", "elimination", "egreedy:schedule=decaying,d=0.2"],
)
def test_met_assumptions_give_no_caveat(algorithm):
    assert caveats(algorithm, "bandit:means=0.1,0.3,0.3") == ""


def test_the_smallest_gap_is_a_share_of_the_range_among_available_arms():
    mdp = optimist.MDP(
        np.ones((1, 3, 1)), [[-1, 0, 0.5]], available=[[True, False, True]], reward_range=(-5, 5)
    )
    assert caveats("egreedy:schedule=decaying,d=0.15", mdp) == ""
    assert "0.15 of the reward range" in caveats("egreedy:schedule=decaying,d=0.16", mdp)
