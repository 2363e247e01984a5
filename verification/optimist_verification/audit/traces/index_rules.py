"""Refute the pulls of a rule that plays an arm with the largest index."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from optimist_core.arrays import Floats, Integers
from optimist_fast.bandits.leaders import index, level
from optimist_fast.compiling import entry
from optimist_verification.audit.findings import Finding
from optimist_verification.audit.refutation import ARITHMETIC
from optimist_verification.audit.traces.pulls import Pulls, impossible


def outranked(bound: Any, pulls: Pulls, scale: float) -> Iterator[Finding]:
    """For each arm, the first step at which its index was clearly above that of the arm pulled.

    Time may be counted from 0, 1 or 2. Between its pulls an arm's index only grows.
    """

    def indices(means: Floats, counts: Integers, times: Integers) -> Floats:
        found = np.empty(len(means))
        _indices(bound, means, counts, times, found)
        return np.asarray(means + scale * (found - means))

    steps = len(pulls.trace)
    played = np.full(steps + 1, np.inf)
    for arm, own in enumerate(pulls.steps):
        played[own[1:]] = indices(pulls.bound(arm, 1)[:-1], pulls.counts[arm][:-1], own[1:] + 2)
    for arm, own in enumerate(pulls.steps):
        means, counts, until = pulls.bound(arm, -1), pulls.counts[arm], np.append(own[1:], steps)
        ceilings = indices(means, counts, np.maximum(until - 1, 2))
        for n in np.flatnonzero(ceilings > np.minimum.reduceat(played, own + 1) + ARITHMETIC):
            gap = np.arange(own[n] + 1, until[n])
            rival = indices(np.full(len(gap), means[n]), np.full(len(gap), n + 1), gap.clip(2))
            late = np.flatnonzero(rival > played[gap] + ARITHMETIC)
            if len(late):
                step = gap[late[0]]
                yield impossible(
                    step,
                    f"pulls {pulls.name(pulls.arm[step])}, whose index is at most "
                    f"{played[step]:.5f}, but that of {pulls.name(arm)} is at least "
                    f"{rival[late[0]]:.5f}",
                )
                break


@entry
def _indices(bound: Any, means: Floats, counts: Integers, times: Integers, found: Floats) -> None:
    for i, count in enumerate(counts):
        found[i] = index(bound, means[i] * count, float(count), level(bound, times[i]))
