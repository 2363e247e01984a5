"""Audit any deterministic bandit rule, by showing the trace to its reference learner.

Nothing here knows where the rule has ties. So a pull that the reference would not make is a fault
only if neither another order of the arms nor a rounding error in the rewards makes it agree.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from optimist_core.algorithms.base import Algorithm
from optimist_core.arrays import Floats, Integers
from optimist_reference.learners import make_learner
from optimist_verification.audit.findings import Report
from optimist_verification.audit.refutation import ARITHMETIC
from optimist_verification.audit.traces.power import UNCONSTRAINED
from optimist_verification.audit.traces.pulls import Pulls, impossible


def audit_by_replay(rule: Algorithm, pulls: Pulls) -> Report:
    """The reference is given the arms in the order of their first pulls."""
    steps = len(pulls.trace)
    order = np.argsort([own[0] if len(own) else steps for own in pulls.steps], kind="stable")
    for step, chosen in enumerate(_choices(rule, pulls, order, pulls.trace.reward)):
        if chosen == pulls.arm[step]:
            continue
        what = f"pulls {pulls.name(pulls.arm[step])}, but the reference pulls {pulls.name(chosen)}"
        if _may_be_a_tie(rule, pulls, order, step):
            doubt = (
                f"step {step + 1:,} {what}. That may be a tie, so later steps were not checked. "
                "A trace with rewards that are never equal may settle it"
            )
            return Report(str(rule), would_settle=[doubt])
        finding = impossible(step, f"{what}. Neither a tie nor rounding was found to explain that")
        return Report(str(rule), [finding])
    checked = [f"each of {steps:,} pulls is the one that the reference learner makes"]
    return Report(str(rule), [], checked, [] if pulls.had_a_choice else [UNCONSTRAINED])


def _may_be_a_tie(rule: Algorithm, pulls: Pulls, order: Integers, step: int) -> bool:
    arm, rewards = pulls.arm[step], pulls.trace.reward[: step + 1]
    is_own, others = pulls.arm[: step + 1] == arm, order[order != arm]
    error = ARITHMETIC + pulls.trace.drift(np.ones(1), np.array([step]))
    orders = order, np.append(arm, others), np.append(others, arm)
    nudged = [rewards + error * (target - rewards) for target in (is_own, rewards, ~is_own)]
    return any(
        [*_choices(rule, pulls, *case)][-1] == arm for case in itertools.product(orders, nudged)
    )


def _choices(rule: Algorithm, pulls: Pulls, order: Integers, rewards: Floats) -> Iterator[int]:
    """The arm that the reference would pull at each step, if its k-th arm is `order[k]`."""
    task = replace(pulls.trace.task, reward_range=(0.0, 1.0))
    learner = make_learner(rule, task, np.random.default_rng(0))
    arm_of = dict(zip(pulls.arms.tolist(), order.tolist(), strict=True))
    actions = pulls.arms[np.argsort(order)][pulls.arm]
    learner.reset(0)
    for action, reward in zip(actions.tolist(), rewards.tolist(), strict=False):
        yield arm_of[learner.play(0)]
        learner.update(0, action, reward, 0)
