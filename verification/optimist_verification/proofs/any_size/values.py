"""The numbers and arrays of a kernel of any size, as z3 terms."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import z3  # type: ignore[import-untyped]

from optimist_verification.proofs.executor import Unmodelled

Term = Any

TIMES = z3.Function("times", z3.IntSort(), z3.IntSort(), z3.IntSort())
"""The product of two unknown integers. It is left undefined, so that every formula is linear."""


@dataclass(frozen=True, eq=False)
class Extended:
    """A real number that may be infinite."""

    infinity: Term  # its sign, or 0 for a finite number
    finite: Term

    def __le__(self, other: Any) -> Term:
        other = extended(other)
        level = z3.Or(self.infinity != 0, self.finite <= other.finite)
        same = z3.And(self.infinity == other.infinity, level)
        return z3.Or(self.infinity < other.infinity, same)

    def __ge__(self, other: Any) -> Term:
        return extended(other) <= self

    def __lt__(self, other: Any) -> Term:
        return z3.Not(self >= other)

    def __gt__(self, other: Any) -> Term:
        return z3.Not(self <= other)

    def __eq__(self, other: Any) -> Term:
        return z3.And(self <= other, self >= other)

    def __neg__(self) -> "Extended":
        return Extended(-self.infinity, -self.finite)


def extended(number: Any) -> Extended:
    if isinstance(number, Extended):
        return number
    number = term(number)
    return Extended(z3.IntVal(0), z3.ToReal(number) if z3.is_int(number) else number)


def term(value: Any) -> Any:
    """A Python number as a term. A float stands for its exact value."""
    match value:
        case bool():
            return z3.BoolVal(value)
        case int():
            return z3.IntVal(value)
        case float() if math.isinf(value):
            return Extended(z3.IntVal(1 if value > 0 else -1), z3.RealVal(0))
        case float():
            return z3.RealVal(str(Fraction(value)))
    return value


def either(condition: Term, first: Any, second: Any) -> Any:
    if isinstance(first, Extended) or isinstance(second, Extended):
        a, b = extended(first), extended(second)
        infinity = z3.If(condition, a.infinity, b.infinity)
        return Extended(infinity, z3.If(condition, a.finite, b.finite))
    return z3.If(condition, first, second)


class Array:
    """`now` is its content. With `infinities`, a second z3 array holds the signs of those."""

    def __init__(self, name: str, length: Term, sort: Any, infinities: bool = False) -> None:
        self.name, self.length, self.sort = name, length, sort
        self.now = z3.Array(name, z3.IntSort(), sort)
        self.signs = z3.Array(f"{name}_signs", z3.IntSort(), z3.IntSort()) if infinities else None

    def __getitem__(self, index: Term) -> Any:
        if self.signs is None:
            return self.now[index]
        return Extended(self.signs[index], self.now[index])

    def __iter__(self) -> Any:
        raise Unmodelled("an array of any length cannot be listed")


def integers(name: str, length: Term) -> Array:
    return Array(name, length, z3.IntSort())


def reals(name: str, length: Term, infinities: bool = False) -> Array:
    return Array(name, length, z3.RealSort(), infinities)


def within(index: Term, start: Term, stop: Term) -> Term:
    return z3.And(start <= index, index < stop)


def each(start: Term, stop: Term, holds: Callable[[Term], Term]) -> Term:
    i = z3.Int("i")
    return z3.ForAll(i, z3.Implies(within(i, start, stop), holds(i)))


def each_two(start: Term, stop: Term, holds: Callable[[Term, Term], Term]) -> Term:
    """For every i < j in the range."""
    i, j = z3.Ints("i j")
    return z3.ForAll([i, j], z3.Implies(z3.And(start <= i, i < j, j < stop), holds(i, j)))
