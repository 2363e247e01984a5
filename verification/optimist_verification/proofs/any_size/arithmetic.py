"""A kernel's operators on z3 terms. Whatever could give NaN, or divide by 0, must be ruled out."""

import ast
from typing import Any

import z3  # type: ignore[import-untyped]

from optimist_verification.proofs.any_size.paths import Path
from optimist_verification.proofs.any_size.values import TIMES, Extended, Term, extended
from optimist_verification.proofs.executor import Unmodelled


def combine(path: Path, left: Any, sign: ast.operator, right: Any) -> Any:
    match sign:
        case ast.BitAnd() if z3.is_bool(left) and z3.is_bool(right):
            return z3.And(left, right)
        case _ if not all(isinstance(x, Extended | z3.ArithRef) for x in (left, right)):
            pass
        case ast.Add():
            return _sum(path, left, right)
        case ast.Sub():
            return _sum(path, left, -right)
        case ast.Mult():
            return _product(path, finite(path, left), finite(path, right))
        case ast.Pow() if z3.is_int_value(right) and right.as_long() == 2:
            return _product(path, finite(path, left), finite(path, left))
        case ast.FloorDiv() if z3.is_int(left) and z3.is_int(right):
            path.prove("a divisor is positive", right > 0)
            is_multiple = left.decl().eq(TIMES) and left.arg(0).eq(right)
            return left.arg(1) if is_multiple else left / right
    raise Unmodelled(f"{type(sign).__name__} of {left} and {right}")


def finite(path: Path, number: Any) -> Term:
    if not isinstance(number, Extended):
        return number
    path.prove("a number is finite", number.infinity == 0)
    return number.finite


def cast(path: Path, value: Any, sort: Any) -> Any:
    """A variable must keep, through a loop, the sort with which it entered."""
    if sort is Extended:
        return extended(value)
    value = finite(path, value)
    if value.sort() != sort:
        raise Unmodelled(f"a loop turns a variable of sort {sort} into one of {value.sort()}")
    return value


def _sum(path: Path, left: Any, right: Any) -> Any:
    if not isinstance(left, Extended) and not isinstance(right, Extended):
        return left + right
    a, b = extended(left), extended(right)
    opposite = z3.And(a.infinity != 0, a.infinity == -b.infinity)
    path.prove("a sum is not NaN", z3.Not(opposite))
    return Extended(z3.If(a.infinity != 0, a.infinity, b.infinity), a.finite + b.finite)


def _product(path: Path, left: Term, right: Term) -> Term:
    """Of a product of two unknown reals, nothing is known."""
    factors = z3.simplify(left), z3.simplify(right)
    if any(z3.is_int_value(x) or z3.is_rational_value(x) for x in factors):
        return left * right
    both_whole = z3.is_int(left) and z3.is_int(right)
    return TIMES(left, right) if both_whole else path.arbitrary(z3.RealSort())
