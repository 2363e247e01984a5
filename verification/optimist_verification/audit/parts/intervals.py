"""Audit a confidence interval for a probability: `interval(successes, trials, delta)`.

No formula is assumed. An interval is at fault only where the chance of a miss is shown to exceed
delta, by adding up outcomes at each of which it was called and did miss.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from hypothesis import strategies as st
from scipy import stats

from optimist_core.arrays import Floats
from optimist_verification.audit.findings import Finding, Report
from optimist_verification.audit.isolation import SubjectFailed
from optimist_verification.audit.parts.search import Arguments, Part, Search, malformed
from optimist_verification.audit.worker import BadAnswer, Note, as_arrays
from optimist_verification.coverage.binomial import clopper_pearson
from optimist_verification.coverage.exact import ever_outside

Interval = Callable[[int, int, float], object]

MEANS = (0.5, 0.9, 0.1, 0.99, 0.01)
ROUNDING = 1e-6
"""The share by which an end may be off, as in float32."""
NEIGHBOURS = 200
"""How many more extreme outcomes are tried, to show that an end is too tight."""


def audit_interval(
    function: object, delta: float, anytime: bool, trials: int, search: Search
) -> Report:
    """Look for an end that is too tight, and then add up the chance of a miss."""
    with Part(function, search.timeout) as part:
        findings, passed = part.smallest_fault([_cases(delta)], partial(_too_narrow, part), search)
        checked = [] if findings else [f"{passed:,} generated cases: no end is too tight"]
        if not findings or findings[0].kind == "too narrow":
            try:
                misses = [_miss(part, mean, delta, anytime, trials) for mean in MEANS]
            except SubjectFailed as failure:
                line = part.line((*map(int, failure.note[:2]), delta))
                findings.append(Finding(failure.kind, f"it {failure.what}", reproduce=line))
            else:
                chance, mean = max(zip(misses, MEANS, strict=True))
                when = "for some n" if anytime else "at the worst n"
                text = (
                    f"with true probability {mean:g} and delta {delta:g}, it misses {when} up to "
                    f"{trials:,} with probability {chance:.3g}, summed over all sample paths"
                )
                if chance > delta * (1 + ROUNDING):
                    findings.append(Finding("does not cover", text, None, chance, delta))
                else:
                    checked.append(f"{text}. That is the worst of the probabilities {MEANS}")
    return Report(f"{part.name} as interval", findings, checked)


@st.composite
def _cases(draw: st.DrawFn, delta: float) -> Arguments:
    trials = draw(st.integers(1, 30) | st.sampled_from([10**k for k in range(2, 8)]))
    rare = draw(st.integers(0, min(3, trials)) | st.integers(0, trials))
    return (trials - rare if draw(st.booleans()) else rare), trials, delta


def _too_narrow(part: Part, case: Arguments, answer: list[Floats]) -> Finding | None:
    successes, trials, delta = case
    ends = np.concatenate(answer, axis=None)
    if len(ends) != 2:
        return malformed("two ends", answer)
    needed = clopper_pearson(successes, trials, delta)
    for name, side, theirs, right in zip(("lower", "upper"), (-1, 1), ends, needed, strict=True):
        mean = (float(theirs.clip(0, 1)) + right) / 2
        if side * (right - theirs) > 0 and _excludes(ends, mean):
            outcomes = successes - side * np.arange(NEIGHBOURS)
            outcomes = outcomes[(outcomes >= 0) & (outcomes <= trials)]
            missed = part.run(_missed, outcomes.tolist(), trials, delta, mean)
            chance = float(stats.binom.pmf(outcomes[missed], trials, mean).sum())
            if chance > delta * (1 + ROUNDING):
                message = (
                    f"after {successes:,} successes in {trials:,} trials its {name} end is "
                    f"{theirs:.6g}, but delta {delta:g} needs {right:.6g} or beyond. A true "
                    f"probability of {mean:.6g} is missed with probability at least {chance:.3g}"
                )
                return Finding("too narrow", message, None, float(theirs), right)
    return None


def _miss(part: Part, mean: float, delta: float, anytime: bool, trials: int) -> float:
    least, most = part.run(_covered_counts, mean, trials, delta, anytime)
    if anytime:
        return ever_outside(mean, least, most)
    law = stats.binom(np.arange(1, trials + 1), mean)
    return float(np.minimum(1, law.cdf(least - 1) + law.sf(most)).max())


def _excludes(ends: Floats, mean: float) -> bool:
    return bool(ends[0] > mean * (1 + ROUNDING) or ends[1] < mean * (1 - ROUNDING))


def _misses(interval: Interval, note: Note, k: int, n: int, delta: float, mean: float) -> bool:
    note(k, n)
    ends = np.concatenate(as_arrays(interval(k, n, delta)), axis=None)
    if len(ends) != 2:
        raise BadAnswer(f"returned {len(ends)} numbers, not two ends")
    return _excludes(ends, mean)


def _missed(
    interval: Interval, note: Note, outcomes: list[int], n: int, delta: float, mean: float
) -> list[bool]:
    return [_misses(interval, note, k, n, delta, mean) for k in outcomes]


def _covered_counts(
    interval: Interval, note: Note, mean: float, trials: int, delta: float, anytime: bool
) -> Floats:
    """For each n, the least and the greatest count whose interval holds the mean.

    The search goes inward from the counts of the n before. A path cannot be outside those
    without an earlier miss. For a fixed n, it also takes the ends to grow with the count.
    """
    least, most, found = 0, 0, []
    for n in range(1, trials + 1):
        most += 1
        while not anytime and least > 0 and not _misses(interval, note, least - 1, n, delta, mean):
            least -= 1
        while not anytime and most < n and not _misses(interval, note, most + 1, n, delta, mean):
            most += 1
        while least <= most and _misses(interval, note, least, n, delta, mean):
            least += 1
        while least <= most and _misses(interval, note, most, n, delta, mean):
            most -= 1
        found.append((least, most))
    return np.array(found, dtype=np.float64).T
