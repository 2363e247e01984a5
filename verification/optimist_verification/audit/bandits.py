"""The verdict on a trace of a bandit rule. Ties may go to any arm, and first pulls in any order."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from optimist_core.algorithms.bandits import Bandit, Elimination
from optimist_core.arrays import Floats, Integers
from optimist_fast.bandits.leaders import Leaders, index, level
from optimist_fast.compiling import entry
from optimist_fast.learners import make_rule
from optimist_reference.learners import elimination
from optimist_verification.audit.findings import Finding, Report
from optimist_verification.audit.history import Occurrences
from optimist_verification.audit.planning import ARITHMETIC
from optimist_verification.audit.power import SCALES, UNCONSTRAINED, statement
from optimist_verification.audit.trace import Trace
from optimist_verification.subjects import variants_of


class Pulls:
    """Each arm's pulls in order: their steps, and the bounds on the mean after each."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self.arms = trace, np.flatnonzero(trace.task.available)
        listed = Occurrences(trace.pair, trace.task.actions, len(trace))
        self.steps = np.split(listed.steps, listed.first[self.arms][1:])
        self.counts = [np.arange(1, len(steps) + 1) for steps in self.steps]
        self.means = [
            np.cumsum(trace.reward[steps]) / counts
            for steps, counts in zip(self.steps, self.counts, strict=True)
        ]

    def bound(self, arm: int, side: int) -> Floats:
        means = self.means[arm]
        return (means + side * self.trace.drift(means, self.counts[arm])).clip(0, 1)

    def name(self, arm: int) -> str:
        return f"arm {self.trace.action_labels[self.arms[arm]]!r}"


def is_deterministic(rule: Bandit, trace: Trace) -> bool:
    return isinstance(rule, Elimination) or isinstance(_built(rule, trace), Leaders)


def audit_bandit(rule: Bandit, trace: Trace, explain: bool) -> Report:
    pulls = Pulls(trace)
    finding = _first_fault(rule, pulls)
    if finding is not None:
        return Report(str(rule), [finding], fits=list(_fits(rule, pulls)) if explain else [])
    checked = f"each of {len(trace):,} pulls is one that the rule allows, up to ties and rounding"
    if len(trace) <= len(pulls.arms) or len(pulls.arms) == 1:
        return Report(str(rule), checked=[checked], would_settle=[UNCONSTRAINED])
    if not explain:
        return Report(str(rule), checked=[checked])
    ruled_out = [scale for scale in SCALES if _first_fault(rule, pulls, scale)]
    return Report(str(rule), checked=[checked, statement(ruled_out)], rules_out=ruled_out)


def _built(rule: Bandit, trace: Trace) -> Any:
    return make_rule(rule, trace.task)


def _fits(rule: Bandit, pulls: Pulls) -> Iterator[str]:
    for other in variants_of(Bandit):
        if is_deterministic(other, pulls.trace) and not _first_fault(other, pulls):
            yield str(other)
    for scale in SCALES:
        if not _first_fault(rule, pulls, scale):
            yield f"{rule} with all radii scaled by {scale:g}"


def _first_fault(rule: Bandit, pulls: Pulls, scale: float = 1) -> Finding | None:
    arms, actions = len(pulls.arms), pulls.trace.action
    for step in _repeats(actions[:arms])[:1].tolist():
        arm = pulls.name(int(np.searchsorted(pulls.arms, actions[step])))
        return _impossible(step, f"pulls {arm} again before every arm has been pulled once")
    if len(actions) <= arms:
        return None
    if isinstance(rule, Elimination):
        faults = _wrong_rounds(rule, pulls, scale)
    else:
        faults = _outranked(_built(rule, pulls.trace).bound, pulls, scale)
    return min(faults, key=lambda finding: finding.step or 0, default=None)


def _repeats(actions: Integers) -> Integers:
    return np.setdiff1d(np.arange(len(actions)), np.unique(actions, return_index=True)[1])


def _impossible(step: int, what: str) -> Finding:
    return Finding("impossible action", f"step {step + 1:,} {what}", int(step) + 1)


def _outranked(bound: Any, pulls: Pulls, scale: float) -> Iterator[Finding]:
    """For each arm, the first step at which its index was clearly above that of the arm pulled.

    Time may be counted from 0, 1 or 2. Between its pulls an arm's index only grows.
    """

    def indices(means: Floats, counts: Integers, times: Integers) -> Floats:
        found = np.empty(len(means))
        _indices(bound, means, counts, times, found)
        return np.asarray(means + scale * (found - means))

    steps = len(pulls.trace)
    played, pulled = np.full(steps + 1, np.inf), np.zeros(steps, np.int64)
    for arm, own in enumerate(pulls.steps):
        played[own[1:]] = indices(pulls.bound(arm, 1)[:-1], pulls.counts[arm][:-1], own[1:] + 2)
        pulled[own] = arm
    for arm, own in enumerate(pulls.steps):
        means, counts, until = pulls.bound(arm, -1), pulls.counts[arm], np.append(own[1:], steps)
        ceilings = indices(means, counts, np.maximum(until - 1, 2))
        for n in np.flatnonzero(ceilings > np.minimum.reduceat(played, own + 1) + ARITHMETIC):
            gap = np.arange(own[n] + 1, until[n])
            rival = indices(np.full(len(gap), means[n]), np.full(len(gap), n + 1), gap.clip(2))
            late = np.flatnonzero(rival > played[gap] + ARITHMETIC)
            if len(late):
                step = gap[late[0]]
                yield _impossible(
                    step,
                    f"pulls {pulls.name(pulled[step])}, whose index is at most {played[step]:.5f}, "
                    f"but that of {pulls.name(arm)} is at least {rival[late[0]]:.5f}",
                )
                break


@entry
def _indices(bound: Any, means: Floats, counts: Integers, times: Integers, found: Floats) -> None:
    for i, count in enumerate(counts):
        found[i] = index(bound, means[i] * count, float(count), level(bound, times[i]))


def _wrong_rounds(rule: Elimination, pulls: Pulls, scale: float) -> Iterator[Finding]:
    """Round n holds the n-th pulls, in any order. An arm at the bar may go or stay."""
    rounds = np.zeros(len(pulls.trace), np.int64)
    least_best, most_best = np.zeros((2, max(map(len, pulls.steps))))
    for arm, own in enumerate(pulls.steps):
        rounds[own], reach = pulls.counts[arm], slice(len(own))
        least_best[reach] = np.maximum(least_best[reach], pulls.bound(arm, -1))
        most_best[reach] = np.maximum(most_best[reach], pulls.bound(arm, 1))
    begun = np.maximum.accumulate(rounds)
    for step in np.flatnonzero(rounds < begun)[:1].tolist():
        yield _impossible(step, f"pulls an arm that was left out of round {rounds[step]:,}")
    radius = np.vectorize(elimination.radius)
    width = (
        2 * scale * radius(np.arange(1.0, begun[-1] + 1), len(pulls.arms), pulls.trace.task.delta)
    )
    for arm, own in enumerate(pulls.steps):
        last, name = len(own) - 1, pulls.name(arm)
        behind = least_best[:last] - pulls.bound(arm, 1)[:last] - width[:last]
        for n in np.flatnonzero(behind > ARITHMETIC)[:1].tolist():
            yield _impossible(own[n + 1], f"pulls {name}, which round {n + 1:,} eliminated")
        skipped = int(np.searchsorted(begun, last + 3))
        lag = most_best[last] - pulls.bound(arm, -1)[last]
        if skipped < len(begun) and lag < width[last] - ARITHMETIC:
            yield _impossible(
                skipped,
                f"ends round {last + 2:,} without {name}, whose mean is within {lag:.5f} of the "
                f"best. Elimination needs {width[last]:.5f}",
            )
