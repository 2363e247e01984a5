"""Audit a trace against a named algorithm."""

from dataclasses import replace

import numpy as np

from optimist_core.algorithms.bandits import Bandit
from optimist_core.algorithms.base import Algorithm, Optimistic
from optimist_core.task import Task
from optimist_verification.audit.bandits import audit_bandit, is_deterministic
from optimist_verification.audit.episodic import audit_episodic
from optimist_verification.audit.findings import Finding, Report
from optimist_verification.audit.segmenting import Progress
from optimist_verification.audit.trace import Trace

RANDOMISED = (
    "{} draws its actions at random, so one trace cannot show that it is wrong. Audit its "
    "deterministic parts instead"
)


def audit_trace(
    algorithm: Algorithm, trace: Trace, explain: bool = True, progress: Progress = int
) -> Report:
    task = trace.task
    for step in np.flatnonzero(~task.available.ravel()[trace.pair])[:1].tolist():
        earlier = audit_trace(algorithm, trace.until(step), explain, progress) if step else None
        if earlier and earlier.findings:
            return replace(earlier, fits=[])
        message = f"step {step + 1:,} plays {trace.name(trace.pair[step])}"
        return Report(str(algorithm), [Finding("unavailable action", message, step + 1)])
    if isinstance(algorithm, Optimistic):
        report = audit_episodic(algorithm, trace, explain, progress)
    elif isinstance(algorithm, Bandit) and is_deterministic(algorithm, trace):
        report = audit_bandit(algorithm, trace, explain)
    else:
        return Report(str(algorithm), would_settle=[RANDOMISED.format(algorithm.name)])
    return replace(report, checked=[*report.checked, assumptions(task)])


def assumptions(task: Task) -> str:
    low, high = task.reward_range
    return (
        f"all of this takes delta {task.delta:g}, rewards in [{low:g}, {high:g}], "
        f"horizon {task.horizon:,}, and a learner that knew nothing at step 1"
    )
