"""Maxima over KL balls, against the dual in ball arithmetic. No ball is too small for that."""

import numpy as np
from flint import arb, ctx
from hypothesis import strategies as st

from optimist_core.algorithms.kl_ucrl import KLUCRL
from optimist_core.arrays import Floats, Integers
from optimist_fast.episodic import EpisodicLearner
from optimist_reference.sets.kl import dual_maximum
from optimist_verification.claim import Effort, claim, for_all, require
from optimist_verification.differential.conversion import models_of, run_at
from optimist_verification.differential.episodic import fast_maxima, fit_sets
from optimist_verification.strategies import Snapshot, snapshots, value_vectors

ACCURACY = 1e-12
"""As a share of the values' span."""


def enclose_maximum(counts: Integers, radius: float, values: Floats) -> tuple[arb, arb]:
    """Bounds on max q·values over KL(counts/n‖q) ≤ radius, for values that are not all equal.

    The dual D(ν) = ν − exp(−radius)·Π (ν − values)^p̂ is convex, with slope at most 1. Bisection
    leaves its minimiser in [low, high], so the maximum is in [D(high) − (high − low), D(high)].
    """
    with ctx.workprec(256):
        seen = [
            (arb(int(counts[x])) / int(counts.sum()), arb(values[x])) for x in counts.nonzero()[0]
        ]

        def product(nu: arb) -> arb:
            return sum((p * (nu - value).log() for p, value in seen), -arb(radius)).exp()

        def slope(nu: arb) -> arb:
            return 1 - product(nu) * sum(p / (nu - value) for p, value in seen)

        low = arb(values.max())
        high = (low + np.ptp(values) / np.sqrt(radius) + np.ptp(values)).mid()
        require(slope(high) > 0, "the dual's minimiser is not bracketed")
        for _ in range(90):
            middle = ((low + high) / 2).mid()
            rate = slope(middle)
            require(rate > 0 or rate < 0, "the sign of the dual's slope is undecided")
            low, high = (low, middle) if rate > 0 else (middle, high)
        return low - product(high), high - product(high)


def certify(learner: EpisodicLearner, counts: Integers, values: Floats, maxima: Floats) -> int:
    """`maxima` must be optimistic, and they and the reference's accurate. Counts the balls."""
    balls, slack = models_of(learner).transitions, ACCURACY * float(np.ptp(values))
    expected = dual_maximum(balls.centre, balls.radius, values)
    visited = [tuple(pair) for pair in np.argwhere(counts.any(axis=2)).tolist()]
    for pair in visited:
        lower, upper = enclose_maximum(counts[pair], balls.radius[pair], values)
        found, truth = float(maxima[pair]), f"the maximum at {pair} is {upper.str(17)}"
        require(found >= values.max() or arb(found) >= upper, f"{truth}, above {found}")
        for value in (found, float(expected[pair])):
            require(abs(value - lower) + upper - lower <= slack, f"{truth}, far from {value}")
    return len(visited)


@st.composite
def _cases(draw: st.DrawFn) -> tuple[Snapshot, list[Floats]]:
    """Values that jump and then drift, as the fast search starts from where it last ended."""
    snapshot = draw(snapshots().filter(lambda snapshot: snapshot.task.states > 1))
    vectors = value_vectors(snapshot.task.states).filter(lambda values: values.max() > 1e-100)
    first, second = draw(vectors), draw(vectors)
    drifted = second + 10.0 ** -draw(st.integers(1, 8)) * first
    return snapshot, [first, second, drifted - drifted.min()]


@claim("KL maxima are optimistic and accurate, however small the ball", "certified")
def kl_maxima(effort: Effort) -> str:
    balls = 0

    def check(case: tuple[Snapshot, list[Floats]]) -> None:
        nonlocal balls
        snapshot, sweeps = case
        learner = run_at(KLUCRL(), snapshot).learner
        fit_sets(learner.models, learner.statistics, snapshot.time)
        for sweep, values in enumerate(sweeps):
            maxima = fast_maxima(learner, values, afresh=sweep == 0)
            balls += certify(learner, snapshot.counts, values, maxima)

    for_all(_cases(), check, effort.size(40, 1000), effort.seed)
    return f"{balls:,} maxima in Arb, counts from 1 to 1e12; within {ACCURACY} of the values' span"
