"""UCRL3, with NOSS or with extended value iteration."""

from typing import ClassVar

import numpy as np
from flint import arb, fmpq

from optimist_core.algorithms.ucrl import UCRL3
from optimist_core.task import Task
from optimist_reference.learners import ucrl3
from optimist_verification.certificates.samples import Sample
from optimist_verification.certificates.shapes import (
    Definition,
    Excludes,
    Intervals,
    Sets,
    within,
)
from optimist_verification.claim import Effort, claim, require
from optimist_verification.coverage.exact import ever_outside
from optimist_verification.coverage.union_bounds import Cost
from optimist_verification.learners.base import Evidence

S, A, DELTA = 6, 2, 0.05
MEANS = (0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.95, 0.99, 0.999)


class UCRL3Evidence(Evidence[UCRL3]):
    pinned: ClassVar = {
        "ucrl3": ((42753.28, 43, "cc362e4ef49e"), (77257.0, 68, "3eceae9d11b3")),
        "ucrl3:planner=evi": ((42749.28, 44, "f67caf987867"), (77345.0, 68, "d52cf05c96ee")),
    }

    def definition(self, task: Task) -> Definition | None:
        if not self.algorithm.covers:
            return None
        d, eta = _level(task), arb(fmpq(112, 100))

        def sets(sample: Sample, t: int) -> Sets:
            n = sample.n
            ell = eta * ((eta * n).log() * (eta**2 * n).log() / (eta.log() ** 2 * d)).log()

            def beta(level: arb) -> arb:
                return (2 * (1 + fmpq(1, n)) * (arb(n + 1).sqrt() / level).log() / n).sqrt()

            def around(estimate: fmpq) -> Excludes:
                def excludes(p: fmpq) -> arb:
                    if not 0 < p < 1:
                        return arb(1)
                    c1 = (2 * p * (1 - p) * ell / n).sqrt() + ell / (3 * n)
                    constant = arb(p * (1 - p)) if fmpq(1, 2) <= p < estimate else _g(p)
                    return abs(estimate - p) - c1.min(beta(d / 2) * constant.sqrt())

                return excludes

            bernstein = (2 * sample.variance * ell / n).sqrt() + 7 * ell / (3 * n)
            return within(sample.mean, bernstein.min(beta(d) / 2)), Intervals(around)

        return Definition(sets, noss=self.algorithm.planner == "noss")

    def cost(self, task: Task) -> Cost:
        if not self.algorithm.covers:
            return super().cost(task)
        d = _level(task)
        return Cost(3 * d, 3 * d * task.states)


def _level(task: Task) -> arb:
    return arb(task.delta) / (task.states * task.actions * (3 + 3 * task.states))


def _g(p: fmpq) -> arb:
    """For 0 < p < 1."""
    return arb(fmpq(1, 4)) if 2 * p == 1 else (fmpq(1, 2) - p) / arb(1 / p - 1).log()


def sub_gaussian_miss(p: float, level: float, samples: int, swapped: bool = False) -> float:
    """The probability that UCRL3's set C2, with radius β_n(level), ever excludes the true p."""
    n = np.arange(1, samples + 1)
    beta = np.array([ucrl3.beta(size, level) for size in n.tolist()])
    below, above = ucrl3.g(p), ucrl3.g_underline(p)
    if swapped:
        below, above = above, below
    return ever_outside(p, n * (p - beta * np.sqrt(below)), n * (p + beta * np.sqrt(above)))


@claim("Correction: UCRL3's sub-Gaussian set covers with our sides, not swapped", "computed")
def sub_gaussian_sides(effort: Effort) -> str:
    samples = effort.size(10**4, 10**5)
    d = float(_level(Task(np.ones((S, A), bool), (0, 1), DELTA, 1)))
    ours = max(sub_gaussian_miss(p, d / 2, samples) for p in MEANS)
    swapped, as_printed = (
        sub_gaussian_miss(0.99, level, samples, swapped=True)
        for level in (d / 2, DELTA / (2 * S * A))
    )
    require(ours <= d, f"our set misses with probability {ours:.2e}, above its share {d:.2e}")
    require(swapped > d, f"the swapped set misses with probability {swapped:.2e} only")
    require(as_printed > DELTA, f"the slides' set misses with probability {as_printed:.2e} only")
    return (
        f"S = {S}, A = {A}, delta = {DELTA}, all paths to n = {samples:,}; one entry's share is "
        f"{d:.1e}: ours misses at most {ours:.1e} over {len(MEANS)} means; swapped, at p = 0.99, "
        f"{swapped:.1e}, and {as_printed:.1e} at the slides' level"
    )


@claim("Correction: UCRL3 puts no floor of 2^(-1/n) under a lower end", "computed")
def no_floor(effort: Effort) -> str:
    p, n = 0.4, np.arange(1, 101)
    miss = ever_outside(p, 0 * n, np.where(p < 2 ** (-1 / n), n - 1, n))
    require(miss > DELTA, f"the floor misses with probability {miss} only")
    return f"at p = {p} the floor alone misses with probability {miss:.2f}, whatever delta is"
