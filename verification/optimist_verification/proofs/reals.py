"""Symbolic real numbers: quotients of polynomials with exact coefficients.

A float that meets one stands for its exact value, and nothing is rounded afterwards.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from numbers import Rational
from typing import Any

from optimist_verification.proofs.executor import (
    Condition,
    Truth,
    Unmodelled,
    define,
    negation,
    new_name,
)

Polynomial = dict[tuple[str, ...], int | Fraction]
"""The nonzero coefficient of each product of symbols, whose names are sorted."""

_ONE: Polynomial = {(): 1}


class Real:
    """top/bottom, where bottom is positive on the current path."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: Polynomial, bottom: Polynomial = _ONE) -> None:
        self.top, self.bottom = top, bottom

    def __add__(self, other: Any) -> Any:
        return other if _is_infinite(other) else self._plus(real(other), 1)

    def __sub__(self, other: Any) -> Any:
        return -other if _is_infinite(other) else self._plus(real(other), -1)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __neg__(self) -> "Real":
        return Real(_sum({}, self.top, -1), self.bottom)

    def __mul__(self, other: Any) -> "Real":
        other = real(other)
        return Real(_product(self.top, other.top), _product(self.bottom, other.bottom))

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> "Real":
        other = real(other)
        if other == 0:
            raise ZeroDivisionError("division by zero")
        if other.top.keys() == {()}:
            return self * Real(other.bottom) * (1 / Fraction(other.top[()]))
        if other > 0:
            return self * Real(other.bottom, other.top)
        return -self * Real(other.bottom, (-other).top)

    def __rtruediv__(self, other: Any) -> "Real":
        return real(other) / self

    def __pow__(self, exponent: int) -> "Real":
        if not isinstance(exponent, int):
            raise Unmodelled(f"the power {exponent} is not a fixed whole number")
        power = math.prod([self] * abs(exponent), start=real(1))
        return power if exponent >= 0 else 1 / power

    def __abs__(self) -> "Real":
        size = symbol(new_name("abs"))
        define((size >= 0) & ((size == self) | (size == -self)))
        return size

    def cbrt(self) -> "Real":
        """What `numpy.cbrt` calls."""
        root = symbol(new_name("cbrt"))
        define(root**3 == self)
        return root

    def __int__(self) -> int:
        """Round towards 0, with one path for each possible result."""
        if self < 0:
            return -int(-self)
        whole = 0
        while self >= whole + 1:
            whole += 1
        return whole

    def __ge__(self, other: Any) -> Truth:
        return other < 0 if _is_infinite(other) else _compared(">=", self - other)

    def __le__(self, other: Any) -> Truth:
        return other > 0 if _is_infinite(other) else _compared(">=", real(other) - self)

    def __gt__(self, other: Any) -> Truth:
        return negation(self <= other)

    def __lt__(self, other: Any) -> Truth:
        return negation(self >= other)

    def __eq__(self, other: Any) -> Truth:  # type: ignore[override]
        return False if _is_infinite(other) else _compared("=", self - other)

    def __ne__(self, other: Any) -> Truth:  # type: ignore[override]
        return negation(self == other)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __repr__(self) -> str:
        top, bottom = _readable(self.top), _readable(self.bottom)
        return top if self.bottom == _ONE else f"({top})/({bottom})"

    def _plus(self, other: "Real", sign: int) -> "Real":
        if self.bottom == other.bottom:
            return Real(_sum(self.top, other.top, sign), self.bottom)
        top = _sum(_product(self.top, other.bottom), _product(other.top, self.bottom), sign)
        return Real(top, _product(self.bottom, other.bottom))


def symbol(name: str) -> Real:
    if "@" in name or "|" in name:
        raise Unmodelled(f"the name {name} has a character that the solver's notation uses")
    return Real({(name,): 1})


def integer(name: str) -> Real:
    return symbol(f"#{name}")


def symbols(name: str, count: int) -> list[Real]:
    return [symbol(f"{name}[{index}]") for index in range(count)]


def real(number: Any) -> Real:
    if isinstance(number, Real):
        return number
    if not isinstance(number, int | float | Rational):
        raise Unmodelled(f"a {type(number).__name__} is not a number")
    if isinstance(number, float) and not math.isfinite(number):
        raise Unmodelled(f"{number} is not a real number")
    exact = number if isinstance(number, int) else _fraction(number)
    return Real({(): int(exact) if exact.denominator == 1 else exact} if exact else {})


def coefficients(number: Any, unknowns: Iterable[Real]) -> list[Real]:
    """The q, free of the unknowns, for which number = Σ q·unknown as a polynomial identity."""
    number = real(number)
    parts: dict[str, Polynomial] = {name: {} for one in unknowns for (name,) in one.top}
    for names, coefficient in number.top.items():
        found = [name for name in names if name in parts]
        if len(found) != 1 or number.bottom != _ONE:
            raise ArithmeticError(f"{number} should be linear in {', '.join(parts)}")
        parts[found[0]][tuple(name for name in names if name != found[0])] = coefficient
    return [Real(part) for part in parts.values()]


def _fraction(number: float | Rational) -> Fraction:
    """With Python's own integers, as numpy's would overflow."""
    exact = Fraction(number)
    return Fraction(int(exact.numerator), int(exact.denominator))


def _is_infinite(number: Any) -> bool:
    return isinstance(number, float) and math.isinf(number)


def _sum(left: Polynomial, right: Polynomial, sign: int) -> Polynomial:
    total = dict(left)
    for names, coefficient in right.items():
        total[names] = total.get(names, 0) + sign * coefficient
        if not total[names]:
            del total[names]
    return total


def _product(left: Polynomial, right: Polynomial) -> Polynomial:
    if right is _ONE:
        return left
    total: Polynomial = {}
    for these, this in left.items():
        for those, that in right.items():
            names = tuple(sorted(these + those))
            total[names] = total.get(names, 0) + this * that
    return {names: coefficient for names, coefficient in total.items() if coefficient}


def _compared(relation: str, difference: Real) -> Truth:
    """difference ≥ 0 or difference = 0. Its bottom is positive, so its top decides."""
    if difference.top.keys() <= {()}:
        constant = difference.top.get((), 0)
        return constant >= 0 if relation == ">=" else constant == 0
    terms = " ".join(_term(*term) for term in sorted(difference.top.items()))
    return Condition(f"({relation} (+ 0.0 {terms}) 0.0)")


def _term(names: tuple[str, ...], coefficient: int | Fraction) -> str:
    number = f"{abs(coefficient.numerator)}.0"
    number = number if coefficient.denominator == 1 else f"(/ {number} {coefficient.denominator}.0)"
    number = number if coefficient > 0 else f"(- {number})"
    return f"(* {number} |{'@'.join(names)}|)" if names else number


def _readable(polynomial: Polynomial) -> str:
    terms = (
        "*".join(names if names and coefficient == 1 else (str(coefficient), *names))
        for names, coefficient in sorted(polynomial.items())
    )
    return " + ".join(terms).replace("#", "") or "0"
