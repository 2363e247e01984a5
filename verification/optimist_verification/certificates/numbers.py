"""Exact rationals, and Arb balls for what is not rational.

A comparison of balls is true only if it holds for all their points, so a check that Arb cannot
decide fails.
"""

import math
from typing import NamedTuple

from flint import arb, fmpq

BITS = 160
"""The working precision. FLINT keeps one for the whole process, so threads must not share it."""


class Bracket(NamedTuple):
    low: fmpq
    high: fmpq


def rational(number: float) -> fmpq:
    return fmpq(*number.as_integer_ratio())


def below(ball: arb) -> fmpq:
    return ball.lower().fmpq()


def above(ball: arb) -> fmpq:
    return ball.upper().fmpq()


def rounded_up(number: fmpq) -> float:
    nearest = float(number)
    return nearest if rational(nearest) >= number else math.nextafter(nearest, math.inf)
