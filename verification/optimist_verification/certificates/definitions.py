"""Each optimistic learner's formulas, stated once more for Arb. They call neither twin.

A definition maps a pair's sample and the time to that pair's sets. docs/certificates.md says how
to add one.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from optimist_core.algorithms.coloured import ColoredUCRL2
from optimist_core.algorithms.span_bounded import SCALPlus, SpanBounded
from optimist_core.algorithms.ucrl import UCRL2, UCRL3
from optimist_core.task import Task
from optimist_verification.certificates.numbers import rational
from optimist_verification.certificates.samples import Sample
from optimist_verification.certificates.sets import KLBall, L1Ball
from optimist_verification.certificates.shapes import (
    Ball,
    Excludes,
    Intervals,
    OneLaw,
    Shape,
    within,
)

Sets = tuple[Excludes, Shape]
"""The mean rewards and the laws."""


class Definition(NamedTuple):
    sets: Callable[[Sample, int], Sets]
    depends_on_time: bool = False
    """Whether the sets depend on the time."""
    precision: Callable[[int], arb] = lambda t: arb(t).rsqrt()
    span: fmpq | None = None
    """ScOpt's bound c, for rewards on the scale [0, 1]."""
    noss: bool = False
    bonus: bool = False
    """If so, every pair has sets, visited or not, and rewards are not cut off at 1."""


def _sizes(task: Task) -> tuple[int, int, arb]:
    return task.states, task.actions, arb(task.delta)


def _unit_span(algorithm: SpanBounded, task: Task) -> fmpq:
    low, high = map(rational, task.reward_range)
    return rational(algorithm.span) / (high - low)


def _l1_sets(sample: Sample, reward_square: arb, l1_square: arb, slack: arb | int = 0) -> Sets:
    """From n times the square of each radius."""
    reward, l1 = (slack + (square / sample.n).sqrt() for square in (reward_square, l1_square))
    return within(sample.mean, reward), Ball(L1Ball, l1)


def _bernstein_sets(sample: Sample, weight: arb, floor: arb) -> Sets:
    """Every interval has the radius √(weight·variance) + floor."""

    def around(mean: fmpq, variance: fmpq) -> Excludes:
        return within(mean, (weight * variance).sqrt() + floor)

    return around(sample.mean, sample.variance), Intervals(lambda p: around(p, p * (1 - p)))


def ucrl2(algorithm: UCRL2, task: Task) -> Definition:
    S, A, delta = _sizes(task)

    def with_time(sample: Sample, t: int) -> Sets:
        reward, l1 = {"jaksch": (fmpq(7, 2), 14), "tutorial": (fmpq(3), 12)}[algorithm.radii]
        return _l1_sets(
            sample, reward * (2 * S * A * t / delta).log(), l1 * S * (2 * A * t / delta).log()
        )

    def laplace(sample: Sample, t: int) -> Sets:
        factor, ratio = 1 + fmpq(1, sample.n), arb(sample.n + 1).sqrt() * 2 * S * A / delta
        subsets = max(1, 2**S - 2)
        return _l1_sets(
            sample, factor * (2 * ratio).log() / 2, 2 * factor * (subsets * ratio).log()
        )

    return (
        Definition(laplace)
        if algorithm.radii == "laplace"
        else Definition(with_time, depends_on_time=True)
    )


def colored_ucrl2(algorithm: ColoredUCRL2, task: Task) -> Definition:
    colouring, delta = task.colouring_or_trivial, arb(task.delta)
    C, B = len(np.unique(colouring.colours[task.available])), int(colouring.support)

    def sets(sample: Sample, t: int) -> Sets:
        reward, l1 = 7 * (2 * C * t / delta).log() / 2, 56 * B * (4 * C * t / delta).log()
        return _l1_sets(sample, reward, l1, arb(algorithm.epsilon))

    return Definition(sets, depends_on_time=True)


def uccrl(algorithm: SpanBounded, task: Task) -> Definition:
    (S, A, delta), (L, alpha) = _sizes(task), task.holder

    def sets(sample: Sample, t: int) -> Sets:
        reward, l1 = 7 * (2 * S * A * t / delta).log() / 2, 56 * S * (2 * A * t / delta).log()
        return _l1_sets(sample, reward, l1, L * arb(S) ** -alpha)

    return Definition(sets, depends_on_time=True, span=_unit_span(algorithm, task))


def ucrl3(algorithm: UCRL3, task: Task) -> Definition:
    S, A, delta = _sizes(task)
    d, eta = delta / (S * A * (3 + 3 * S)), arb(fmpq(112, 100))

    def sets(sample: Sample, t: int) -> Sets:
        n = sample.n
        ell = eta * ((eta * n).log() * (eta**2 * n).log() / (eta.log() ** 2 * d)).log()

        def beta(level: arb) -> arb:
            return (2 * (1 + fmpq(1, n)) * (arb(n + 1).sqrt() / level).log() / n).sqrt()

        def around(estimate: fmpq) -> Excludes:
            def excludes(p: fmpq) -> arb:
                c1 = (2 * p * (1 - p) * ell / n).sqrt() + ell / (3 * n)
                constant = arb(p * (1 - p)) if fmpq(1, 2) <= p < estimate else _g(p)
                return abs(estimate - p) - c1.min(beta(d / 2) * constant.sqrt())

            return excludes

        bernstein = (2 * sample.variance * ell / n).sqrt() + 7 * ell / (3 * n)
        return within(sample.mean, bernstein.min(beta(d) / 2)), Intervals(around)

    return Definition(sets, noss=algorithm.planner == "noss")


def _g(p: fmpq) -> arb:
    """For 0 < p < 1."""
    return arb(fmpq(1, 4)) if 2 * p == 1 else (fmpq(1, 2) - p) / arb(1 / p - 1).log()


def ucrl2b(algorithm: object, task: Task) -> Definition:
    S, A, delta = _sizes(task)

    def sets(sample: Sample, t: int) -> Sets:
        rate = (6 * S * A * sample.n / delta).log() / sample.n
        return _bernstein_sets(sample, 4 * rate, 6 * rate)

    return Definition(sets, precision=lambda t: 1 / arb(t))


def scal(algorithm: SpanBounded, task: Task) -> Definition:
    S, A, delta = _sizes(task)

    def sets(sample: Sample, t: int) -> Sets:
        b, n = (2 * S * A * t / delta).log(), sample.n
        return _bernstein_sets(sample, 14 * b / n, 49 * b / (3 * max(1, n - 1)))

    return Definition(sets, depends_on_time=True, span=_unit_span(algorithm, task))


def scal_plus(algorithm: SCALPlus, task: Task) -> Definition:
    (S, A, delta), c = _sizes(task), _unit_span(algorithm, task)

    def sets(sample: Sample, t: int) -> Sets:
        n, n_plus = sample.n, max(1, sample.n)
        bonus = (c + 1) * ((20 * S * A * n_plus / delta).log() / n_plus).sqrt() + c / (n + 1)
        counts = sample.counts | {0: sample.counts.get(0, 0) + 1}
        return within(sample.mean, bonus), OneLaw(sample._replace(counts=counts).law)

    return Definition(sets, span=c, bonus=True)


def kl_ucrl(algorithm: object, task: Task) -> Definition:
    (S, A, delta), log_T = _sizes(task), arb(max(6, task.horizon)).log()
    B = 1 + (2 * S * S * A * log_T / delta).log()
    C_R = ((4 * S * A * log_T / delta).log() / fmpq(199, 100)).sqrt()
    C_P = S * (B + (B + 1 / log_T).log() * (1 + 1 / (B + 1 / log_T)))

    def sets(sample: Sample, t: int) -> Sets:
        return within(sample.mean, C_R / arb(sample.n).sqrt()), Ball(KLBall, C_P / sample.n)

    return Definition(sets)


def ucrl_mix(algorithm: object, task: Task) -> Definition:
    S, d = task.states, arb(task.delta) / (2 * int(task.available.sum()))

    def sets(sample: Sample, t: int) -> Sets:
        n, K, circle = sample.n, len(sample.counts), 2 * arb.pi()
        choices = K * (K + 1) * math.comb(S, K) * math.comb(n + K - 1, K - 1)
        widths = circle * n / (circle**K * math.prod(sample.counts.values()))
        exponent = (choices * widths.sqrt() / d).log() + fmpq(1, 12 * n)
        bound = 1 - _least_loss(1 - sample.mean, sample.variance, n, d)
        return (lambda mean: mean - bound), Ball(KLBall, exponent / n)

    return Definition(sets)


def _least_loss(loss: fmpq, variance: fmpq, n: int, d: arb) -> arb:
    if variance == 0 or loss == 0:
        return loss * (d / 3) ** fmpq(1, n)
    b, w, least = loss + variance / loss, variance / (variance + loss**2), arb(0)
    for j in range(24):
        stake, share = fmpq(4, 5 * 2**j), fmpq(8, 3 * (j + 4) * (j + 5))
        shrink = (((share * d).log() / n + w * arb(1 - stake).log()) / (1 - w)).exp()
        least = least.max(stake * b * shrink / (1 - (1 - stake) * shrink))
    return least


DEFINITIONS: dict[str, Callable[[Any, Task], Definition]] = {
    "ucrl2": ucrl2,
    "colored-ucrl2": colored_ucrl2,
    "uccrl": uccrl,
    "ucrl3": ucrl3,
    "ucrl2b": ucrl2b,
    "scal": scal,
    "scal-plus": scal_plus,
    "kl-ucrl": kl_ucrl,
    "ucrl-mix": ucrl_mix,
}
