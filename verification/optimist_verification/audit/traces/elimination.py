"""Refute the pulls of successive elimination."""

from collections.abc import Iterator

import numpy as np

from optimist_reference.learners import elimination
from optimist_verification.audit.findings import Finding
from optimist_verification.audit.refutation import ARITHMETIC
from optimist_verification.audit.traces.pulls import Pulls, impossible


def wrong_rounds(pulls: Pulls, scale: float) -> Iterator[Finding]:
    """Round n holds the n-th pulls, in any order. An arm at the bar may go or stay."""
    rounds = np.zeros(len(pulls.trace), np.int64)
    least_best, most_best = np.zeros((2, max(map(len, pulls.steps))))
    for arm, own in enumerate(pulls.steps):
        rounds[own], reach = pulls.counts[arm], slice(len(own))
        least_best[reach] = np.maximum(least_best[reach], pulls.bound(arm, -1))
        most_best[reach] = np.maximum(most_best[reach], pulls.bound(arm, 1))
    begun = np.maximum.accumulate(rounds)
    for step in np.flatnonzero(rounds < begun)[:1].tolist():
        yield impossible(step, f"pulls an arm that was left out of round {rounds[step]:,}")
    radius = np.vectorize(elimination.radius)
    width = (
        2 * scale * radius(np.arange(1.0, begun[-1] + 1), len(pulls.arms), pulls.trace.task.delta)
    )
    for arm, own in enumerate(pulls.steps):
        last, name = len(own) - 1, pulls.name(arm)
        behind = least_best[:last] - pulls.bound(arm, 1)[:last] - width[:last]
        for n in np.flatnonzero(behind > ARITHMETIC)[:1].tolist():
            yield impossible(own[n + 1], f"pulls {name}, which round {n + 1:,} eliminated")
        skipped = int(np.searchsorted(begun, last + 3))
        lag = most_best[last] - pulls.bound(arm, -1)[last]
        if skipped < len(begun) and lag < width[last] - ARITHMETIC:
            yield impossible(
                skipped,
                f"ends round {last + 2:,} without {name}, whose mean is within {lag:.5f} of the "
                f"best. Elimination needs {width[last]:.5f}",
            )
