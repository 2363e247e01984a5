"""Audit what regret is measured by: a simulator, the model that it is said to have, and its g*."""

from collections.abc import Callable

import numpy as np

from optimist_core.arrays import Floats
from optimist_core.mdp import MDP
from optimist_fast.solvers.optimal import solve
from optimist_verification.audit.findings import Finding, Report
from optimist_verification.audit.isolation import SubjectFailed
from optimist_verification.audit.parts.search import Part
from optimist_verification.audit.refutation import ARITHMETIC
from optimist_verification.audit.worker import BadAnswer, Note, as_arrays

RISK = 1e-9
"""Of accusing a simulator that has the stated model."""


def audit_simulator(
    function: object, mdp: MDP, gain: float | None, samples: int, timeout: float
) -> Report:
    """Compare samples of each pair with the model, and the stated gain with the optimal one."""
    means = mdp.available.sum() * (mdp.states + 1)
    hoeffding = float(np.sqrt(np.log(2 * means / RISK) / (2 * samples)))
    findings = []
    with Part(function, timeout) as part:
        for state, action in np.argwhere(mdp.available).tolist():
            try:
                rewards, moves = part.run(_sample, state, action, samples)
            except SubjectFailed as failure:
                line = part.line((state, action))
                findings = [Finding(failure.kind, f"it {failure.what}", reproduce=line)]
            else:
                findings = _differences(mdp, state, action, rewards, moves, hoeffding)
            if findings:
                break
    within = f"mean rewards as a share of their range, are within {hoeffding:.3g} of the model's"
    checked = [] if findings else [f"{samples:,} samples of each pair: probabilities, and {within}"]
    if gain is not None:
        right = float(solve(mdp).gain[mdp.start])
        text = f"the stated optimal gain is {gain:.6g}, and the model's is {right:.6g}"
        if abs(gain - right) > ARITHMETIC * np.ptp(mdp.reward_range):
            findings.append(Finding("wrong gain", text, None, gain, right))
        else:
            checked.append(text)
    return Report(f"{part.name} as simulator", findings, checked)


def _differences(
    mdp: MDP, state: int, action: int, rewards: Floats, moves: Floats, hoeffding: float
) -> list[Finding]:
    pair, (low, high) = f"action {action} in state {state}", mdp.reward_range
    theirs, right = float(rewards.mean()), float(mdp.rewards[state, action])
    # A reward outside the stated range would void Hoeffding's bound, so the range grows to hold it.
    if abs(theirs - right) > hoeffding * (max(high, rewards.max()) - min(low, rewards.min())):
        message = f"{pair} pays {theirs:.4g} on average, but the model says {right:.4g}"
        return [Finding("wrong mean reward", message, None, theirs, right)]
    law = mdp.transitions[[state * mdp.actions + action]].toarray()[0]
    for landing in np.union1d(moves, np.flatnonzero(law)).tolist():
        theirs = float(np.mean(moves == landing))
        right = float(law[int(landing)]) if landing in range(mdp.states) else 0.0
        if abs(theirs - right) > (hoeffding if right > 0 else 0):
            move = f"{pair} leads to state {landing:g}"
            message = f"{move} with frequency {theirs:.4g}, but the model says {right:.4g}"
            return [Finding("wrong transition", message, None, theirs, right)]
    return []


def _sample(
    step: Callable[[int, int], object], note: Note, state: int, action: int, samples: int
) -> Floats:
    answers = []
    for _ in range(samples):
        note()
        answers.append(step(state, action))
    [table] = as_arrays(answers)
    if table.shape != (samples, 2):
        raise BadAnswer(f"returned {answers[0]!r:.200}, not a reward and a next state")
    return table.T
