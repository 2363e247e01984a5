import functools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from optimist import MDP, UCRL2, InputError, bounds, make

T, DELTA = 10**4, 0.1
ROOT = math.sqrt(T * math.log(T / DELTA))


def arms(scale=1, shift=0):
    means = shift + scale * np.array([[0.9, 0.9, 0.4, 0.65, 1]])
    return MDP(
        np.ones((1, 5, 1)),
        means,
        available=[[1, 1, 1, 1, 0]],
        noise="bernoulli",
        reward_range=(shift, shift + scale),
    )


def coin(scale=1, shift=0):
    """S = 2, A = 1, D = 4, all local diameters 4, L = 3/4, ΣK = 4, bias span 2."""
    return MDP([[[0.75, 0.25]], [[0.25, 0.75]]], [[shift + scale], [shift]])


def numbers(found):
    return found.values if isinstance(found, bounds.Bound) else found.leading_term


def at(function, **options):
    return functools.partial(function, delta=DELTA, **options)


CASES = [
    (at(bounds.ucb), arms, 4 * math.sqrt(8) * ROOT),
    (bounds.ucb1, arms, 8 * math.log(T) * 6 + (1 + math.pi**2 / 3) * 0.75),
    (at(bounds.ucrl2), coin, 34 * 4 * 2 * ROOT),
    (bounds.minimax_rate, arms, 200),
    (bounds.bandit_lower_rate, arms, 2 * math.log(1250) + 4 * math.log(625)),
    (at(bounds.kl_ucrl_rate), coin, 8 * math.sqrt(T * math.log(math.log(T) / DELTA))),
    (at(bounds.ucrl2b_rate), coin, 4 * math.sqrt(math.log(T)) * ROOT),
    (at(bounds.ucrl3_rate), coin, (4 + math.sqrt(24)) * ROOT),
    (at(bounds.colored_ucrl2_rate, colors=2, epsilon=0.01), coin, 8 * ROOT + 400),
]


@pytest.mark.parametrize(("function", "model", "expected"), CASES)
def test_values_units_and_shapes(function, model, expected):
    assert numbers(function(model(), T)) == pytest.approx(expected)
    assert numbers(function(model(7, -3), 1e4)) == pytest.approx(7 * expected)
    curve = numbers(function(model(), [10, T, 10**18]))
    assert curve[0] < curve[1] == pytest.approx(expected)
    assert curve[1] < curve[2] < math.inf


def test_the_sizes_enter_where_they_should():
    ring = make("three-state")  # S = 3, A = 2, D = 2, rewards in [0, 4]
    assert bounds.ucrl2(ring, T, DELTA).values == pytest.approx(4 * 34 * 6 * math.sqrt(2) * ROOT)
    assert bounds.minimax_rate(ring, T).leading_term == pytest.approx(4 * math.sqrt(12 * T))
    ucrl3 = bounds.ucrl3_rate(ring, T, DELTA)
    assert ucrl3.leading_term == pytest.approx(4 * (2 + math.sqrt(6)) * ROOT)
    scal = bounds.scal_plus_rate(ring, T, DELTA, span=6)
    assert scal.leading_term == pytest.approx(6 * math.sqrt(6) * ROOT)


def test_uccrl():
    rate = at(bounds.uccrl_rate, actions=4, span=3, holder=2, alpha=1)
    assert rate(T).leading_term == pytest.approx(3 * (10 * 2 * ROOT + 2 * T / 10))
    assert rate([T], cells=5).leading_term == pytest.approx([3 * (5 * 2 * ROOT + 2 * T / 5)])


def test_the_lower_bound_uses_the_sizes_of_its_construction():
    bound = bounds.mdp_lower(10, 10, 20, [10**4, 10**6])
    assert_allclose(bound.values, [15, 150])
    assert bound.label == "any learner: lower bound on the worst-case expected regret"


@pytest.mark.parametrize("epsilon", [4, 0.5, 1e-3])
@pytest.mark.parametrize("delta", [0.99, 1e-9])
def test_the_sample_complexity_follows_from_the_regret_bound(epsilon, delta):
    ring = make("three-state")
    steps = math.ceil(bounds.ucrl2_sample_complexity(ring, epsilon, delta))
    assert epsilon / 2 < bounds.ucrl2(ring, steps, delta).values / steps <= epsilon


def test_the_first_step_is_covered_even_for_a_large_delta():
    assert bounds.ucb(arms(7), 1, 0.99999).values == 7
    assert bounds.ucrl2(coin(7), 1, 0.999999).values == 7


def test_a_rate_cannot_pass_for_a_bound():
    rate = bounds.ucrl3_rate(coin(), [1, 2])
    assert not isinstance(rate, bounds.Bound)
    assert not hasattr(rate, "values")
    assert "not a bound" in rate.label


def test_the_proven_bound_of_an_algorithm():
    times = np.array([1, 2, 1000])
    bound = bounds.proven(UCRL2(radii="jaksch"), coin(), times)
    assert bound.label == "UCRL2: upper bound on the regret, with probability ≥ 1 − 0.05"
    assert_allclose(bound.values, bounds.ucrl2(coin(), times).values)


@pytest.mark.parametrize(("name", "function"), [("ucb", bounds.ucb), ("ucb1", bounds.ucb1)])
def test_the_proven_bound_of_a_bandit_rule(name, function):
    assert bounds.proven(name, arms(), T).values == function(arms(), T).values
    assert bounds.proven(name, coin(), T) is None


class Changed(UCRL2):
    pass


@pytest.mark.parametrize(
    ("algorithm", "mdp"),
    [
        ("ucrl2:radii=tutorial", coin()),
        (UCRL2(radii="laplace"), coin()),
        (UCRL2(known_rewards=True), coin()),
        (Changed(), coin()),
        ("ucrl3", coin()),
        ("ucrl2", arms()),
        ("ucrl2", make("secretary")),
    ],
)
def test_no_theorem_gives_no_bound(algorithm, mdp):
    assert bounds.proven(algorithm, mdp, T) is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bounds.ucb(coin(), T), "1 state, got 2"),
        (lambda: bounds.ucrl3_rate(make("secretary"), T), "diameter should be finite"),
        (lambda: bounds.scal_plus_rate(make("secretary"), T, span=9), "weakly communicating"),
        (lambda: bounds.scal_plus_rate(coin(), T, span=1.9), "at least 2, got 1.9"),
        (lambda: bounds.colored_ucrl2_rate(coin(), T, colors=1, support=1), "at least 2"),
        (lambda: bounds.minimax_rate(coin(), T), "needs a choice"),
        (lambda: bounds.minimax_rate(arms(), [3, T]), "at least 4, got 3"),
        (lambda: bounds.mdp_lower(10, 10, 20, [1999, T]), "at least D·S·A"),
        (lambda: bounds.mdp_lower(6, 2, 20, T), "states should be greater"),
        (lambda: bounds.ucrl2_sample_complexity(coin(), 0), "epsilon should be"),
        (lambda: bounds.proven("ucrl3", coin(), [5, 0]), "horizon should hold whole"),
        (lambda: bounds.ucrl2(coin(), math.nan), "horizon should hold whole"),
        (lambda: bounds.ucrl2(coin(), "many"), "horizon should be a number"),
        (lambda: bounds.proven("ucrl2", coin(), T, delta=1), "delta should be less"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()
