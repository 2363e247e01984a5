"""Numbers that know the range of their exact value, and a bound on their relative error.

Gappa proves the bound of each operation on doubles from those of its operands.
"""

import functools
import math
import re
import shutil
import subprocess
from collections import Counter
from fractions import Fraction
from typing import Any, NoReturn

from flint import arb, ctx

from optimist_verification.claim import NotChecked, require
from optimist_verification.proofs.executor import Unmodelled

ROUNDING = Fraction(1, 2**53)
LOG_ERROR = 4 * ROUNDING
"""Assumed of the platform's `log`: two units in the last place."""
SECONDS = 60
_HINT = "A / (A + B) -> 1 - B / (A + B) { A + B <> 0 };"


class Rounded:
    """The exact value lies in [low, high], and the double is that times 1 ± error at most."""

    def __init__(self, low: Any, high: Any, error: Any = 0) -> None:
        self.low, self.high, self.error = Fraction(low), Fraction(high), Fraction(error)
        # The exact value as a product and as a sum, so that log(ab) − log a has the range of log b.
        self.factors: tuple[Rounded, ...] = (self,)
        self.terms: Counter[Rounded] = Counter({self: 1})

    def __add__(self, other: Any) -> Any:
        if _is_zero(other):
            return self
        other, terms = rounded(other), self.terms.copy()
        terms.update(other.terms)
        ends = [sorted((times * x.low, times * x.high)) for x, times in terms.items()]
        low, high = (sum(column) for column in zip(*ends, strict=True))
        if low <= 0 <= high:
            return Cancelled()
        total = _operation("{} + {}", low, high, self, other)
        total.terms = terms
        return total

    def __neg__(self) -> "Rounded":
        opposite = Rounded(-self.high, -self.low, self.error)
        opposite.terms = Counter({x: -times for x, times in self.terms.items()})
        return opposite

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> Any:
        if _is_zero(other):
            return 0
        a, b = _positive(self), _positive(other)
        product = _operation("{} * {}", a.low * b.low, a.high * b.high, a, b)
        product.factors = a.factors + b.factors
        return product

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> "Rounded":
        a, b = _positive(self), _positive(other)
        return _operation("{} / {}", a.low / b.high, a.high / b.low, a, b)

    def __rtruediv__(self, other: Any) -> Any:
        return 0 if _is_zero(other) else rounded(other) / self

    def __bool__(self) -> NoReturn:
        raise Unmodelled("a branch on a rounded number")

    @functools.cached_property
    def exact_log(self) -> "Rounded":
        return Rounded(*_enclosure(arb.log, self))


class Cancelled:
    """A difference that may be 0, and so has no relative error. No operation takes it."""


def rounded(number: Any) -> Rounded:
    """A constant with many binary digits, such as 7/3, counts as having been rounded."""
    if isinstance(number, Rounded):
        return number
    if not isinstance(number, int | float):
        raise Unmodelled(f"a {type(number).__name__} is not a number")
    exact = Fraction(number)
    error = ROUNDING if exact.numerator.bit_length() > 48 else Fraction(0)
    low, high = sorted((exact * (1 - 2 * error), exact * (1 + 2 * error)))
    return Rounded(low, high, error)


def sqrt(number: Any) -> Any:
    if _is_zero(number):
        return 0
    number = _positive(number)
    return _operation("sqrt({})", *_enclosure(arb.sqrt, number), number)


def log(number: Any) -> Any:
    """If the argument is off by the factor 1 + e, its logarithm is off by |e|/(1 − |e|) at most."""
    number = _positive(number)
    if number.low == number.high == 1 and not number.error:
        return 0
    low, high = number.exact_log.low, number.exact_log.high
    if low <= 0 <= high:
        raise Unmodelled("the logarithm of a number that may be 1")
    shift = number.error / (1 - number.error) / min(abs(low), abs(high))
    result = Rounded(low, high, (1 + shift) * (1 + LOG_ERROR) - 1)
    result.terms = Counter(factor.exact_log for factor in number.factors)
    return result


def _operation(form: str, low: Any, high: Any, *operands: Rounded) -> Rounded:
    names = "ab"[: len(operands)]
    computed, exact = form.format(*names), form.format(*names.upper())
    given = [f"{exact} in {_interval(low, high)}"]
    for name, x in zip(names, operands, strict=True):
        given.append(f"{name.upper()} in {_interval(x.low, x.high)}")
        given.append(f"{name} -/ {name.upper()} in {_interval(-x.error, x.error)}")
    premises = " /\\ ".join(given)
    script = f"{{ {premises} -> float<ieee_64, ne>({computed}) -/ ({exact}) in ? }}"
    require(max(abs(low), abs(high)) < 2**1000, f"{exact} may overflow")
    return Rounded(low, high, _relative_error(script + _HINT * ("+" in form)))


@functools.cache
def _relative_error(script: str) -> Fraction:
    if shutil.which("gappa") is None:
        raise NotChecked("Gappa is not installed")
    done = subprocess.run(["gappa"], input=script, capture_output=True, text=True, timeout=SECONDS)
    end = r"(-?\d+)(?:b(-?\d+))?(?: \{.*?\})?"
    found = re.findall(rf" in \[{end}, {end}\]$", done.stderr, re.M)
    require(done.returncode == 0 and len(found) == 1, f"Gappa finds no bound for {script}")
    ends = found[0][:2], found[0][2:]
    return max(abs(int(digits)) * Fraction(2) ** int(power or 0) for digits, power in ends)


def _interval(low: Any, high: Any) -> str:
    outward = math.nextafter(float(low), -math.inf), math.nextafter(float(high), math.inf)
    return "[0, 0]" if low == high == 0 else f"[{outward[0].hex()}, {outward[1].hex()}]"


def _enclosure(rising: Any, number: Rounded) -> tuple[Fraction, Fraction]:
    def image(x: Fraction) -> Any:
        return rising(arb(x.numerator) / x.denominator)

    with ctx.workprec(128):
        ends = image(number.low).lower().man_exp(), image(number.high).upper().man_exp()
    low, high = (int(digits) * Fraction(2) ** int(power) for digits, power in ends)
    return low, high


def _positive(number: Any) -> Rounded:
    result = rounded(number)
    if result.low <= 0:
        raise Unmodelled("a product, root or logarithm of a number that may not be positive")
    return result


def _is_zero(number: Any) -> bool:
    return isinstance(number, int | float) and number == 0
