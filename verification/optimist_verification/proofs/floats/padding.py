"""`fit` pads enough: what it stores encloses the exact sets, given the bounds of `formulas`.

The shipped source runs on `Double`s. Each operation's result is any number that rounding to
nearest could give, so all is linear and z3 decides it.
"""

from fractions import Fraction
from types import SimpleNamespace
from typing import Any, NoReturn
from unittest.mock import patch

from optimist_fast.learners import ucrl3
from optimist_fast.sets import plausible
from optimist_verification.proofs.executor import (
    Truth,
    Unmodelled,
    all_of,
    any_of,
    assume,
    define,
    implies,
    new_name,
    prove,
)
from optimist_verification.proofs.floats.formulas import END_ERROR, RADIUS_ERROR, TERM_ERROR
from optimist_verification.proofs.floats.gappa import ROUNDING
from optimist_verification.proofs.reals import Real, real, symbol

MEAN_ERROR = Fraction(1, 2**45)
"""Assumed of the stored mean reward, as an absolute error."""
FACTOR = 1 + TERM_ERROR + 8 * ROUNDING
"""The k of BernsteinEnds.v."""
ESTIMATE, PEELING, ROOT_OF_MIXTURE = map(symbol, ("estimate", "peeling", "root_of_mixture"))


class Double:
    def __init__(self, value: Real) -> None:
        self.value = value

    def __add__(self, other: Any) -> "Double":
        return _rounded(self.value + _value(other))

    def __sub__(self, other: Any) -> "Double":
        return _rounded(self.value - _value(other))

    def __mul__(self, other: Any) -> Any:
        return Product() if isinstance(other, Double) else self._scaled(Fraction(other))

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> "Double":
        return self._scaled(1 / Fraction(other))

    def __bool__(self) -> NoReturn:
        raise Unmodelled("a branch on a rounded number")

    def _scaled(self, factor: Fraction) -> "Double":
        return self if factor == 1 else _rounded(self.value * factor)


class Product:
    """The numerator of a Bernstein end, whose quotient Gappa bounds."""

    def __init__(self, quotient: Double | None = None) -> None:
        self.quotient = quotient

    def __truediv__(self, other: Any) -> Any:
        return other.quotient if self.quotient is None else self.quotient


def radii_are_covered() -> None:
    ball, reward = symbol("l1_radius"), symbol("reward_radius")
    assume(ball >= 0, reward >= 0)
    limits: Any = SimpleNamespace(low=[], reach=[None])

    def fit_pair(*_: Any) -> Double:
        limits.reach[0] = _near(ball, RADIUS_ERROR)
        return _near(reward, RADIUS_ERROR)

    with patch.object(plausible, "fit_pair", fit_pair):
        models = _fitted(SimpleNamespace(depends_on_time=True), limits, limits)
    prove("the ball's radius is at least the exact one", limits.reach[0].value >= ball)
    prove("the reward's radius is at least the exact one", models.reward_radius[0].value >= reward)
    optimistic = models.optimistic_rewards[0].value
    prove(
        "the optimistic reward is high enough",
        (optimistic >= 1) | (optimistic >= symbol("mean") + reward),
    )


def starting_ends_are_covered() -> None:
    """The ends from which Newton's method starts enclose, once padded, each probability that meets
    the exact Bernstein bound and lies within β/2 of the estimate."""
    assume(ESTIMATE > 0, ESTIMATE <= 1, PEELING > 0, ROOT_OF_MIXTURE > 0)
    seen, unseen = symbol("seen"), symbol("unseen")
    for p, estimate in ((seen, ESTIMATE), (unseen, real(0))):
        assume(p >= 0, p <= 1, abs(p - estimate) <= ROOT_OF_MIXTURE / 2)
    boxes: Any = SimpleNamespace(low=[None], high=[None], unseen_high=[None])
    limits = SimpleNamespace(low=boxes.low, high=boxes.high, reach=boxes.unseen_high)
    ends = iter(
        [(_lower_end, ESTIMATE, seen), (_upper_end, ESTIMATE, seen), (_upper_end, 0, unseen)]
    )

    def root_sum(centre: Double, peeling: Double) -> Product:
        theorem, estimate, p = next(ends)
        prove("the centre lies in [0, 1]", centre.value >= 0, centre.value <= 1)
        prove("the term is close", peeling.value > 0, FACTOR * peeling.value >= PEELING)
        return Product(_near(theorem(real(estimate), centre.value, p), END_ERROR))

    with patch.multiple(
        ucrl3,
        create=True,
        peeling_term=lambda *_: _near(PEELING, TERM_ERROR),
        mixture_term=lambda *_: None,
        reward_terms=lambda *_: (0.0, 0.0),
        math=SimpleNamespace(sqrt=lambda _: _near(ROOT_OF_MIXTURE, TERM_ERROR)),
        _root_sum=root_sum,
        _move_in=lambda end, *_: end,
        min=_least,
        max=_greatest,
        float=Fraction,
    ):
        _fitted(ucrl3.Level(False, 0.0), boxes, limits)
    prove("the lower end is low enough", boxes.low[0].value <= seen)
    prove("the upper end is high enough", boxes.high[0].value >= seen)
    prove("the end for unseen states is high enough", boxes.unseen_high[0].value >= unseen)


def _upper_end(estimate: Real, centre: Real, p: Real) -> Real:
    """The closed form at the rounded arguments, by `upper_end_moves_little`."""
    exact, end = _least(1, Double(estimate + PEELING / 3)).value, symbol(new_name("upper"))
    prove("the centre is close", exact <= FACTOR * centre)
    assume(p <= FACTOR * end)
    return end


def _lower_end(estimate: Real, centre: Real, p: Real) -> Real:
    """Likewise, by `lower_end_moves_little` and `centre_between_ends`."""
    exact, end = _greatest(0, Double(estimate - PEELING / 3)).value, symbol(new_name("lower"))
    error = (FACTOR - 1) * estimate
    prove("the centre is close", centre <= exact + error)
    assume(end >= 0, end <= centre, end <= p + 2 * error + (FACTOR - 1) * centre)
    return end


def _fitted(variant: Any, transitions: Any, limits: Any) -> Any:
    """One pair with one successor. Its count may have been rounded, as may the number of visits."""
    mean, stored = symbol("mean"), symbol("stored_mean")
    assume(mean >= 0, mean <= 1, abs(stored - mean) <= MEAN_ERROR)
    estimate = _near(ESTIMATE, 4 * ROUNDING)
    assume(estimate.value <= 1)
    statistics: Any = SimpleNamespace(visits=[1], first=[0], last_seen=[1], seen=[0])
    statistics.samples, statistics.reward_mean = [estimate], [Double(stored)]
    models: Any = SimpleNamespace(variant=variant, transitions=transitions, limits=limits)
    models.fitted_visits, models.known_rewards = [0], False
    models.reward_centre, models.reward_radius, models.optimistic_rewards = [None], [None], [None]
    with patch.multiple(plausible, create=True, min=_least, max=_greatest):
        plausible.fit(models, statistics, 2)
    return models


def _value(number: Any) -> Real:
    return number.value if isinstance(number, Double) else real(number)


def _near(exact: Real, error: Fraction) -> Double:
    result = symbol(new_name("double"))
    low, high = exact * (1 - error), exact * (1 + error)
    define(((low <= result) & (result <= high)) | ((high <= result) & (result <= low)))
    return Double(result)


def _rounded(exact: Real) -> Double:
    """1 is a double, so rounding never passes it."""
    result = _near(exact, ROUNDING)
    define(all_of([implies(exact <= 1, result.value <= 1), implies(exact >= 1, result.value >= 1)]))
    return result


def _least(*numbers: Any) -> Double:
    return _extreme(1, numbers[0] if len(numbers) == 1 else numbers)


def _greatest(*numbers: Any) -> Double:
    return _extreme(-1, numbers)


def _extreme(sign: int, numbers: Any) -> Double:
    """Without a branch, so that the paths do not multiply."""
    result, values = symbol(new_name("extreme")), list(map(_value, numbers))
    bounds: list[Truth] = [sign * result <= sign * value for value in values]
    define(all_of([*bounds, any_of(result == value for value in values)]))
    return Double(result)
