"""The samplers' laws, computed without the samplers' formulas."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import stats

from optimist_core.arrays import Floats, Integers
from optimist_fast.compiling import entry
from optimist_fast.leaping import samplers

BINOMIAL, POISSON, NEGATIVE_BINOMIAL, BETA_BINOMIAL, HYPERGEOMETRIC = range(5)
NAMES = "binomial", "Poisson", "negative binomial", "beta-binomial", "hypergeometric"
WIDEST_SUMMED = 2 * 10**4
"""A law with a larger standard deviation is compared with its limit, here within 10^-5 of it."""
T = 10**12


class Law(NamedTuple):
    kind: int
    whole: tuple[int, int, int]
    real: float = 0.0

    def __str__(self) -> str:
        return f"{NAMES[self.kind]} law with {self.whole} and {self.real}"


LAWS = [
    *(Law(BINOMIAL, (n, 0, 0), p) for n, p in [(5, 0.3), (20, 0.5), (200, 0.93), (10**4, 0.2)]),
    *(Law(BINOMIAL, (T, 0, 0), p) for p in (3e-12, 2e-11, 1e-5, 0.3, 1 - 2.0**-36)),
    Law(BINOMIAL, (10**18, 0, 0), 0.5),
    *(Law(POISSON, (0, 0, 0), mean) for mean in (0.1, 9.9, 10.0, 33.7, 1e7, 1e12, 1e18)),
    *(Law(NEGATIVE_BINOMIAL, (n, 0, 0), odds) for n, odds in [(1, 5.0), (3, 1e12), (T, 4e-12)]),
    Law(NEGATIVE_BINOMIAL, (T, 0, 0), 2.0),
    *(Law(BETA_BINOMIAL, whole) for whole in [(50, 2, 3), (T, 1, 4), (40, T, T), (T, T, 3 * T)]),
    *(Law(HYPERGEOMETRIC, whole) for whole in [(3, 10, 6), (10, 20, 10), (12, 4000, 15)]),
    *(
        Law(HYPERGEOMETRIC, whole)
        for whole in [(700, 1000, 800), (30, T, T // 3), (T - 7, T, T // 2)]
    ),
    *(Law(HYPERGEOMETRIC, whole) for whole in [(10**7, T, 10**7), (T, 3 * T, 2 * T)]),
    Law(HYPERGEOMETRIC, (10**17, 10**18, 4 * 10**17)),
]


def sample(law: Law, size: int, rng: Generator) -> Integers:
    counts = np.zeros(size, np.int64)
    _fill(counts, law.kind, *law.whole, law.real, rng)
    return counts


@entry
def _fill(counts: Integers, kind: int, a: int, b: int, c: int, real: float, rng: Generator) -> None:
    for index in range(len(counts)):
        if kind == BINOMIAL:
            counts[index] = samplers.binomial(a, real, 1 - real, rng)
        elif kind == POISSON:
            counts[index] = samplers.poisson(real, rng)
        elif kind == NEGATIVE_BINOMIAL:
            counts[index] = samplers.negative_binomial(a, real, rng)
        elif kind == BETA_BINOMIAL:
            counts[index] = samplers.beta_binomial(a, b, c, rng)
        else:
            counts[index] = samplers.hypergeometric(a, b, c, rng)


def cells(law: Law) -> tuple[Integers, Floats]:
    """Increasing counts, and the chance of a count that is at most each."""
    mean, variance, most, ratio = _description(law)
    spread = variance**0.5
    if spread > WIDEST_SUMMED:
        edges = _limit(law, mean, spread).ppf(np.linspace(0.001, 0.999, 100)).astype(np.int64)
        return edges, _limit(law, mean, spread).cdf(edges + 0.5)
    counts = np.arange(max(0, int(mean - 30 * spread)), min(most, int(mean + 30 * spread) + 30) + 1)
    counts = counts[
        counts >= (law.kind == HYPERGEOMETRIC) * (law.whole[0] + law.whole[2] - law.whole[1])
    ]
    logs = np.append(0, np.cumsum(np.log(ratio(counts[:-1].astype(float)))))
    below = np.cumsum(np.exp(logs - logs.max()))
    chosen = np.unique(np.searchsorted(below / below[-1], np.linspace(0.001, 0.999, 100)))
    return counts[chosen], below[chosen] / below[-1]


def _description(law: Law) -> tuple[float, float, int, Callable[[Floats], Floats]]:
    """The mean, the variance, the largest count, and P(k + 1)/P(k)."""
    (a, b, c), x = law.whole, law.real
    if law.kind == BINOMIAL:
        return a * x, a * x * (1 - x), a, lambda k: (a - k) / (k + 1) * x / (1 - x)
    if law.kind == POISSON:
        return x, x, 2**62, lambda k: x / (k + 1)
    if law.kind == NEGATIVE_BINOMIAL:
        return a * x, a * x * (1 + x), 2**62, lambda k: (a + k) / (k + 1) * x / (1 + x)
    if law.kind == BETA_BINOMIAL:
        variance = a * b * c * (a + b + c) / ((b + c) ** 2 * (b + c + 1))
        return (
            a * b / (b + c),
            variance,
            a,
            lambda k: (a - k) * (b + k) / ((k + 1) * (a - k - 1 + c)),
        )
    variance = a * c * (b - a) * (b - c) / (b * b * (b - 1))
    return (
        a * c / b,
        variance,
        min(a, c),
        lambda k: (a - k) * (c - k) / ((k + 1) * (b - a - c + k + 1)),
    )


def _limit(law: Law, mean: float, spread: float) -> Any:
    a, b, c = law.whole
    if law.kind == NEGATIVE_BINOMIAL and a < T:
        return stats.gamma(a, scale=law.real)
    if law.kind == BETA_BINOMIAL and b < T:
        return stats.beta(b, c, scale=a)
    return stats.norm(mean, spread)
