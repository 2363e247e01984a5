"""The rates that depend on a model's gap or variances, against values worked out by hand."""

import math

import pytest

import optimist
from optimist import bounds


def test_the_gap_is_that_of_the_second_best_policy_from_any_start():
    assert optimist.gain_gap("three-state") == pytest.approx(1)  # staying pays 3, or else 2
    assert optimist.gain_gap("two-state") == math.inf
    # From state 0, a fair coin may lead to a state that stays with 1 or to one that stays with 0.
    stay, back = [[0, 1, 0], [0, 0, 1]], [1, 0, 0]
    moves = [[[0, 0.5, 0.5]] * 2, [stay[0], back], [stay[1], back]]
    assert optimist.gain_gap(optimist.MDP(moves, [[0, 0], [1, 0], [0, 0]])) == pytest.approx(0.5)
    penalised = optimist.MDP([[[1], [1], [1]]], [[1, 0.99, -1e20]])
    assert optimist.gain_gap(penalised) == pytest.approx(0.01)
    with pytest.raises(optimist.InputError, match="at most 16,384"):
        optimist.gain_gap("riverswim:states=15")


def test_the_logarithmic_rate_is_in_the_models_units():
    rate = bounds.ucrl2_logarithmic_rate("three-state", 1000).leading_term
    assert rate == pytest.approx(4 * (2 * 3) ** 2 * 2 * math.log(1000) / (1 / 4))


def test_the_variance_rate_needs_an_ergodic_model():
    # The states swap with chance p, so D = 1/p, the biases differ by 1/(2p), and V = (1 − p)/(4p).
    p, T = 0.01, 10**4
    slow = optimist.MDP([[[1 - p, p]], [[p, 1 - p]]], [[1], [0]])
    factor = 1 / p + math.sqrt(2 * 2 * (1 - p) / (4 * p))
    expected = factor * math.sqrt(T * math.log(math.log(T) / 0.05))
    assert bounds.kl_ucrl_variance_rate(slow, T).leading_term == pytest.approx(expected)
    assert bounds.kl_ucrl_variance_rate("riverswim:variant=ergodic", T).leading_term > 0
    with pytest.raises(bounds.NotCovered, match="ergodic"):
        bounds.kl_ucrl_variance_rate("riverswim", T)
