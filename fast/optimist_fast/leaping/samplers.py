"""Laws of counts, drawn in a time that does not grow with their size.

The usual rejection tests subtract log-factorials, which at 10^12 leaves an error of 10^-2 in a
log-probability. Here a count is an integer mode plus an offset, and the large terms are cancelled
by algebra (`_log_factorial_excess`). What is left is like an error in a parameter's last digits.

The hats are Hörmann's transformed rejection (binomial, Poisson), Stadlober's ratio of uniforms
(hypergeometric), and Marsaglia and Tsang's cubed normal (gamma). Counts may reach 2^62.
"""

import math

import numpy as np
from numpy.random import Generator

from optimist_fast.compiling import inlined, kernel

SMALL_MEAN = 10
"""The hats hold from this mean on. Below it a law is inverted, or its items drawn one by one."""

_HALF_LOG_TWO_PI = math.log(2 * math.pi) / 2
_STIRLING_ERRORS = np.array(
    [math.lgamma(n + 1) - (n + 0.5) * (math.log(n + 0.5) - 1) - _HALF_LOG_TWO_PI for n in range(32)]
)
_HAT_SLOPE, _HAT_MARGIN = 2 * math.sqrt(2 / math.e), 3 - 2 * math.sqrt(3 / math.e)


@inlined
def _stirling_error(count: int) -> float:
    """log count! − (x·log x − x + log √(2π)), at x = count + ½."""
    if count < len(_STIRLING_ERRORS):
        return float(_STIRLING_ERRORS[count])
    inverse = 1 / (count + 0.5)
    square = inverse * inverse
    return inverse * (
        -1 / 24 + square * (7 / 2880 + square * (-31 / 40320 + square * 127 / 215040))
    )


@kernel
def _log_factorial_excess(count: int, offset: int) -> float:
    """log((count + offset)!/count!) − offset·log(count + ½)."""
    x = count + 0.5
    t = offset / x
    if abs(t) < 0.01:
        tail = 1 / 20 - t * (1 / 30 - t * (1 / 42 - t * (1 / 56 - t * (1 / 72))))
        main = offset * t * (1 / 2 - t * (1 / 6 - t * (1 / 12 - t * tail)))
    else:
        main = (x + offset) * math.log((x + offset) / x) - offset
    return main + _stirling_error(count + offset) - _stirling_error(count)


@kernel
def binomial(trials: int, success: float, failure: float, rng: Generator) -> int:
    """Successes in `trials`. The two weights need not sum to 1, so that either may be tiny."""
    if trials == 0 or success == 0:
        return 0
    if failure == 0:
        return trials
    chance = min(success, failure) / (success + failure)
    if trials * chance < SMALL_MEAN:
        rarer = _binomial_by_inversion(trials, chance, rng)
    else:
        rarer = _binomial_by_rejection(trials, chance, rng)
    return rarer if success <= failure else trials - rarer


@inlined
def _binomial_by_inversion(trials: int, chance: float, rng: Generator) -> int:
    uniform = rng.random()
    if uniform < 1 - trials * chance:  # which is at most the chance of no success
        return 0
    none, odds = math.exp(trials * math.log1p(-chance)), chance / (1 - chance)
    count, mass = 0, none
    while uniform >= mass:
        uniform -= mass
        mass *= odds * (trials - count) / (count + 1)
        count += 1
        if mass == 0:  # the masses' rounded sum fell short of the uniform number
            count, mass, uniform = 0, none, rng.random()
    return count


@inlined
def _binomial_by_rejection(trials: int, chance: float, rng: Generator) -> int:
    mean = trials * chance
    mode, spread = int(mean + chance), math.sqrt(mean * (1 - chance))
    b = 1.15 + 2.53 * spread
    a, centre = -0.0873 + 0.0248 * b + 0.01 * chance, mean - mode + 0.5
    while True:
        u, v = rng.random() - 0.5, rng.random()
        edge = 0.5 - abs(u)
        point = (2 * a / edge + b) * u + centre
        if not -mode <= point < trials - mode + 1:
            continue
        offset = math.floor(point)
        if edge >= 0.07 and v * b <= 0.92 * b - 4.2:
            return mode + offset
        slope = math.log((trials - mode + 0.5) * chance / ((mode + 0.5) * (1 - chance)))
        excess = _log_factorial_excess(mode, offset) + _log_factorial_excess(trials - mode, -offset)
        if v * (2.83 + 5.1 / b) * spread <= (a / edge**2 + b) * math.exp(offset * slope - excess):
            return mode + offset


@kernel
def poisson(mean: float, rng: Generator) -> int:
    """For a mean of at most 2^61."""
    if mean < SMALL_MEAN:
        count, product, least = 0, rng.random(), math.exp(-mean)
        while product > least:
            count, product = count + 1, product * rng.random()
        return count
    mode, b = int(mean), 0.931 + 2.53 * math.sqrt(mean)
    a, fraction = -0.059 + 0.02483 * b, mean - mode
    while True:
        u, v = rng.random() - 0.5, rng.random()
        edge = 0.5 - abs(u)
        point = (2 * a / edge + b) * u + fraction + 0.43
        if not -mode <= point < 2.0**61:
            continue
        offset = math.floor(point)
        if edge >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2):
            return mode + offset
        slope = math.log1p((fraction - 0.5) / (mode + 0.5))
        at_mode = mode * slope + 0.5 - fraction - _stirling_error(mode)
        log_mass = at_mode + offset * slope - _log_factorial_excess(mode, offset)
        mass = math.exp(log_mass) / math.sqrt(2 * math.pi * (mode + 0.5))
        if v * (1.1239 + 1.1328 / (b - 3.4)) <= (a / edge**2 + b) * mass:
            return mode + offset


@kernel
def gamma(shape: float, rng: Generator) -> float:
    """With scale 1, for a shape of at least 1."""
    d = shape - 1 / 3
    c = 1 / math.sqrt(9 * d)
    while True:
        normal = rng.standard_normal()
        w = c * normal
        if w <= -1:
            continue
        if abs(w) < 0.01:
            tail = 1 / 7 - w * (1 / 8 - w * (1 / 9 - w * (1 / 10)))
            remainder = -(w**4) * (1 / 4 - w * (1 / 5 - w * (1 / 6 - w * tail)))
        else:
            remainder = math.log1p(w) - w * (1 - w * (1 / 2 - w / 3))
        uniform, log_chance = rng.random(), 3 * d * remainder
        if uniform < 1 + log_chance or uniform < math.exp(log_chance):
            return d + d * w * (3 + w * (3 + w))


@kernel
def negative_binomial(successes: int, odds: float, rng: Generator) -> int:
    """Failures before that many successes, where `odds` is P(failure)/P(success).

    Its mean, successes·odds, should be below 2^55.
    """
    if successes == 0 or odds == 0:
        return 0
    return poisson(gamma(float(successes), rng) * odds, rng)


@kernel
def beta_binomial(items: int, first: int, second: int, rng: Generator) -> int:
    """Of `items` spread over `first` + `second` boxes, all spreads alike, those in the `first`."""
    if items == 0 or first == 0:
        return 0
    if second == 0:
        return items
    return binomial(items, gamma(float(first), rng), gamma(float(second), rng), rng)


@kernel
def hypergeometric(marked: int, total: int, taken: int, rng: Generator) -> int:
    """The marked items among `taken` that are drawn from `total` without replacement."""
    rarer, fewer = min(marked, total - marked), min(taken, total - taken)
    small, large = min(rarer, fewer), max(rarer, fewer)
    if small < SMALL_MEAN:
        both = 0
        for drawn in range(small):
            both += rng.random() * (total - drawn) < large - both
    else:
        both = _hypergeometric_by_rejection(small, large, total, rng)
    if rarer != marked:
        both = fewer - both
    return both if fewer == taken else marked - both


@inlined
def _hypergeometric_by_rejection(small: int, large: int, total: int, rng: Generator) -> int:
    share = large / total
    mean, mode = small * share, int((small + 1) * ((large + 1) / (total + 2)))
    variance = mean * (1 - share) * ((total - small) / (total - 1))
    width, centre = _HAT_SLOPE * math.sqrt(variance + 0.5) + _HAT_MARGIN, mean - mode + 0.5
    only_small, only_large, neither = small - mode, large - mode, total - small - large + mode
    slope = math.log((only_small + 0.5) * (only_large + 0.5) / ((mode + 0.5) * (neither + 0.5)))
    while True:
        u = 1 - rng.random()
        point = centre + width * (rng.random() - 0.5) / u
        if not -mode <= point < only_small + 1:
            continue
        offset = math.floor(point)
        log_ratio = offset * slope - (
            _log_factorial_excess(mode, offset)
            + _log_factorial_excess(neither, offset)
            + _log_factorial_excess(only_small, -offset)
            + _log_factorial_excess(only_large, -offset)
        )
        if u * u <= 1 + log_ratio or u * u <= math.exp(log_ratio):
            return mode + offset
