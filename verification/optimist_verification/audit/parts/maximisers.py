"""Audit an inner maximiser against the reference's convex programs."""

from functools import partial
from typing import Literal

import numpy as np
from hypothesis import strategies as st
from scipy import special

from optimist_core.arrays import Floats
from optimist_reference.sets.box import Boxes
from optimist_reference.sets.kl import dual_maximum
from optimist_reference.sets.l1 import L1Balls
from optimist_verification.audit.findings import Finding, Report
from optimist_verification.audit.parts.search import Arguments, Part, Picker, Search, malformed

Kind = Literal["l1", "box", "kl", "noss"]
MAX_STATES = 6


def audit_maximiser(function: object, kind: Kind, tolerance: float, search: Search) -> Report:
    """Look for the smallest set on which the answer is infeasible or not optimal."""
    sizes = [_cases(kind, states) for states in range(2, MAX_STATES + 1)]
    with Part(function, search.timeout) as part:
        judge = partial(_judge, part, kind, tolerance)
        findings, passed = part.smallest_fault(sizes, judge, search)
    goal = "within κ of optimal" if kind == "noss" else "optimal"
    checked = (
        f"{passed:,} generated cases of up to {MAX_STATES} states, with ties and zeros: feasible "
        f"and {goal} to {tolerance:g}, and so independent of the labels to that precision"
    )
    return Report(f"{part.name} as {kind} maximiser", findings, [] if findings else [checked])


@st.composite
def _cases(draw: st.DrawFn, kind: Kind, states: int) -> Arguments:
    pick = Picker(draw)
    counts, radius = pick.table(pick.COUNTS, states), pick.one(pick.RADII)
    counts[0] += not counts.any()
    values = pick.table(range(pick.one([4, 21])), states)
    centre, values = counts / counts.sum(), values - values.min()
    if kind in ("l1", "kl"):
        return centre, radius, values
    below, above = radius * pick.table([1, 2], 2, states)
    if kind == "box":
        return (centre - below).clip(0), (centre + above).clip(0, 1), values
    high = np.where(counts > 0, centre + above, radius).clip(0, 1)
    return (centre - below).clip(0), high, counts > 0, pick.one([0.001, 0.1, 1.0]), values


def _judge(
    part: Part, kind: Kind, tolerance: float, case: Arguments, answer: list[Floats]
) -> Finding | None:
    values, law = case[-1], answer[0]
    if len(answer) > 1 or law.shape not in ((), values.shape):
        return malformed("a law or its value", answer)
    theirs, right = float(law @ values if law.ndim else law), _maximum(kind, case)
    margin = tolerance * (1 + values.max())
    least = max(right - case[3], right / 2) if kind == "noss" else right
    if law.ndim and (breach := _breach(kind, case, law, tolerance)):
        message = f"it returns {law.round(6).tolist()}, {breach}. The maximum is {right:.6g}"
        return Finding("infeasible", f"{message}, and it claims {theirs:.6g}", None, theirs, right)
    if least - margin <= theirs <= right + margin:
        return None
    message = f"its value is {theirs:.6g}, but the maximum is {right:.6g}"
    if least < right and theirs < right:
        message += f", and support selection keeps at least {least:.6g}"
    if theirs < right and (change := _change_with_labels(part, case, theirs, margin)):
        return Finding("depends on labels", f"{message}. {change}", None, theirs, right)
    return Finding("suboptimal" if theirs < right else "infeasible", message, None, theirs, right)


def _maximum(kind: Kind, case: Arguments) -> float:
    first, second, values = np.array([case[0]]), np.array([case[1]]), case[-1]
    if kind == "kl":
        return float(dual_maximum(first, second, values)[0])
    return float((L1Balls if kind == "l1" else Boxes)(first, second).maximum(values)[0])


def _breach(kind: Kind, case: Arguments, law: Floats, tolerance: float) -> str | None:
    if law.min() < -tolerance:
        return "which has a negative entry"
    if law.sum() > 1 + tolerance or (law.sum() < 1 - tolerance and kind != "noss"):
        return f"which sums to {law.sum():.6g}"
    if kind in ("box", "noss"):
        outside = np.maximum(case[0] - law, law - case[1])
        inside = outside.max() <= tolerance
        return None if inside else f"whose entry {outside.argmax()} is outside its interval"
    if kind == "l1":
        distance = abs(law - case[0]).sum()
    else:
        distance = special.rel_entr(case[0], law.clip(0) + tolerance).sum()
    return f"at distance {distance:.6g} from the centre" if distance > case[1] + tolerance else None


def _change_with_labels(part: Part, case: Arguments, value: float, margin: float) -> str | None:
    values = case[-1]
    turns = [np.roll(np.arange(len(values)), shift) for shift in range(len(values))]
    for order in (*turns[1:], *(turn[::-1] for turn in turns)):
        law = part.answer(tuple(x[order] if np.ndim(x) else x for x in case))[0]
        other = float(law @ values[order] if law.shape == values.shape else law.sum())
        if abs(other - value) > margin:
            return f"With the states in the order {order.tolist()} its value is {other:.6g}"
    return None
