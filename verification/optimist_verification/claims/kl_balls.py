"""Maxima over KL balls, against the certificates' dual in Arb. No ball is too small for that."""

import numpy as np
from flint import ctx
from hypothesis import strategies as st

from optimist_core.algorithms.kl_ucrl import KLUCRL
from optimist_core.arrays import Floats, Integers
from optimist_fast.episodic import EpisodicLearner
from optimist_reference.sets.kl import dual_maximum
from optimist_verification.certificates.numbers import rational
from optimist_verification.certificates.samples import NOTHING
from optimist_verification.certificates.sets import KLBall, Values
from optimist_verification.claim import Effort, claim, for_all, require
from optimist_verification.differential.conversion import models_of, run_at
from optimist_verification.differential.episodic import fast_maxima, fit_sets
from optimist_verification.differential.strategies import Snapshot, snapshots, value_vectors

ACCURACY = 1e-12
"""As a share of the values' span."""


def certify(learner: EpisodicLearner, counts: Integers, values: Floats, maxima: Floats) -> int:
    """`maxima` must be optimistic, and they and the reference's accurate. Counts the balls."""
    balls, slack = models_of(learner).transitions, ACCURACY * float(np.ptp(values))
    expected = dual_maximum(balls.centre, balls.radius, values)
    exact_values = Values([rational(value) for value in values.tolist()])
    visited = [tuple(pair) for pair in np.argwhere(counts.any(axis=2)).tolist()]
    for pair in visited:
        seen = {x: count for x, count in enumerate(counts[pair].tolist()) if count}
        ball = KLBall(NOTHING._replace(counts=seen).law, rational(balls.radius[pair]))
        with ctx.workprec(256):
            lower, upper = ball.maximum(exact_values)
        found, truth = float(maxima[pair]), f"the maximum at {pair} is {float(upper)!r}"
        require(found >= values.max() or rational(found) >= upper, f"{truth}, above {found}")
        for value in (found, float(expected[pair])):
            error = abs(rational(value) - lower) + upper - lower
            require(float(error) <= slack, f"{truth}, far from {value}")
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
