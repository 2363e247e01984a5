"""A bandit trace, arm by arm."""

import numpy as np

from optimist_core.arrays import Floats
from optimist_verification.audit.findings import Finding
from optimist_verification.audit.traces.history import Occurrences
from optimist_verification.audit.traces.steps import Trace


class Pulls:
    """Each arm's pulls in order: their steps, and the bounds on the mean after each."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self.arms = trace, np.flatnonzero(trace.task.available)
        self.arm = np.searchsorted(self.arms, trace.action)
        self.had_a_choice = len(trace) > len(self.arms) > 1
        listed = Occurrences(trace.pair, trace.task.actions, len(trace))
        self.steps = np.split(listed.steps, listed.first[self.arms][1:])
        self.counts = [np.arange(1, len(steps) + 1) for steps in self.steps]
        self.means = [
            np.cumsum(trace.reward[steps]) / counts
            for steps, counts in zip(self.steps, self.counts, strict=True)
        ]

    def bound(self, arm: int, side: int) -> Floats:
        """The greatest (side 1) or least (side −1) mean that rounding can give, by pull."""
        means = self.means[arm]
        return (means + side * self.trace.drift(means, self.counts[arm])).clip(0, 1)

    def name(self, arm: int) -> str:
        return f"arm {self.trace.action_labels[self.arms[arm]]!r}"


def impossible(step: int, what: str) -> Finding:
    """A finding at a step that is counted from 0."""
    return Finding("impossible action", f"step {step + 1:,} {what}", int(step) + 1)
