"""The verdict on a trace of a deterministic bandit rule.

Ties may go to any arm, and first pulls may come in any order.
"""

from collections.abc import Callable, Iterator
from functools import partial, singledispatch

import numpy as np

from optimist_core.algorithms.bandits import Bandit, Elimination
from optimist_core.algorithms.base import Algorithm
from optimist_core.task import Task
from optimist_fast.bandits.leaders import Leaders
from optimist_fast.learners import make_rule
from optimist_verification.audit.findings import Finding, Report
from optimist_verification.audit.traces.elimination import wrong_rounds
from optimist_verification.audit.traces.index_rules import outranked
from optimist_verification.audit.traces.power import SCALES, UNCONSTRAINED, describe_power
from optimist_verification.audit.traces.pulls import Pulls, impossible
from optimist_verification.audit.traces.reference_replay import audit_by_replay
from optimist_verification.audit.traces.steps import Trace
from optimist_verification.subjects import variants_of

PullTest = Callable[[Pulls, float], Iterator[Finding]]
"""Finds the pulls that a rule could not have made, with its radii scaled by a factor."""


@singledispatch
def pull_test(rule: Algorithm, task: Task) -> PullTest | None:
    """The test that knows the rule's ties. A rule that has none is replayed instead."""
    arrays = make_rule(rule, task)
    return partial(outranked, arrays.bound) if isinstance(arrays, Leaders) else None


pull_test.register(Elimination, lambda rule, task: wrong_rounds)


def audit_bandit(rule: Algorithm, trace: Trace, explain: bool) -> Report:
    """With `explain`, measure the power of a trace that passes, or find what else it fits."""
    test, pulls = pull_test(rule, trace.task), Pulls(trace)
    if test is None:
        return audit_by_replay(rule, pulls)
    if finding := _first_fault(test, pulls):
        return Report(str(rule), [finding], fits=list(_fits(rule, test, pulls)) if explain else [])
    checked = f"each of {len(trace):,} pulls is one that the rule allows, up to ties and rounding"
    if not pulls.had_a_choice:
        return Report(str(rule), checked=[checked], would_settle=[UNCONSTRAINED])
    if not explain:
        return Report(str(rule), checked=[checked])
    ruled_out = [scale for scale in SCALES if _first_fault(test, pulls, scale)]
    return Report(str(rule), checked=[checked, describe_power(ruled_out)], rules_out=ruled_out)


def _fits(rule: Algorithm, test: PullTest, pulls: Pulls) -> Iterator[str]:
    for other in variants_of(Bandit):
        other_test = pull_test(other, pulls.trace.task) if other.deterministic else None
        if other_test and not _first_fault(other_test, pulls):
            yield str(other)
    for scale in SCALES:
        if not _first_fault(test, pulls, scale):
            yield f"{rule} with all radii scaled by {scale:g}"


def _first_fault(test: PullTest, pulls: Pulls, scale: float = 1) -> Finding | None:
    opening = pulls.arm[: len(pulls.arms)]
    for step in np.setdiff1d(np.arange(len(opening)), np.unique(opening, return_index=True)[1]):
        arm = pulls.name(opening[step])
        return impossible(step, f"pulls {arm} again before every arm has been pulled once")
    if len(pulls.trace) <= len(pulls.arms):
        return None
    return min(test(pulls, scale), key=lambda finding: finding.step or 0, default=None)
