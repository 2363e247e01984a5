"""Implicit steps, each of which does the work of τ sweeps, for a plan whose sweeps are slow.

A step from the anchor w is the v with v = w + τ·(Lv − v). That is a discounted problem, which
policy iteration solves: with P the optimistic laws at v, (I/τ + I − P)·Δ = Lv − v − (v − w)/τ.
"""

from typing import Any, NamedTuple

import numpy as np

from optimist_core.arrays import Floats
from optimist_fast.arrays import buffer
from optimist_fast.compiling import inlined, kernel
from optimist_fast.sets.plausible import add_maximiser
from optimist_fast.statistics import Statistics

SLOW_AFTER = 10_000
"""A plan that takes more sweeps is slow."""
RESOLUTION = 2.0**-46
"""A slow plan also stops once span(Lu − u) is below this share of span(u)."""
MOST_STATES = 1_000
"""The linear system is dense. Its memory is not touched until a plan needs it."""
MOST_SOLVES = 2_000
SOLVES_PER_STEP = 30
FIRST_LENGTH, GREATEST_LENGTH = 2.0**10, 2.0**50

LENGTH, SOLVES = 0, 1


class Acceleration(NamedTuple):
    step: Floats  # its LENGTH τ, and the SOLVES spent on it
    anchor: Floats  # w
    change: Floats  # the right-hand side, and then Δ
    leak: Floats  # what each row of the system sums to
    laws: Floats  # P, whose diagonal is never read


def new_acceleration(states: int) -> Acceleration:
    size = states if states <= MOST_STATES else 0
    return Acceleration(buffer(2), buffer(size), buffer(size), buffer(size), buffer((size, size)))


@kernel
def accelerate(transitions: Any, statistics: Statistics, plan: Any, first: bool) -> None:
    """Move the values, after a sweep, by one round of policy iteration."""
    work, values = plan.acceleration, plan.values
    if first or _residual(work, values, plan.gains) <= 0.25 * _span(plan.gains):
        work.step[LENGTH] = FIRST_LENGTH if first else min(4 * work.step[LENGTH], GREATEST_LENGTH)
        work.step[SOLVES] = 0
        for state in range(len(values)):
            work.anchor[state], work.change[state] = values[state], plan.gains[state]
    elif work.step[SOLVES] >= SOLVES_PER_STEP:  # under a span bound, policy iteration can cycle
        work.step[LENGTH] /= 16
        work.step[SOLVES] = 0
        for state in range(len(values)):
            values[state] = work.anchor[state]
        return
    work.step[SOLVES] += 1
    _write_laws(transitions, statistics, plan, work.laws)
    _solve(work.laws, work.leak, work.change, 1 / work.step[LENGTH])
    for state in range(len(values)):
        values[state] += work.change[state]


@inlined
def _residual(work: Acceleration, values: Floats, gains: Floats) -> float:
    for state in range(len(values)):
        work.change[state] = gains[state] - (values[state] - work.anchor[state]) / work.step[LENGTH]
    return _span(work.change)


@inlined
def _span(vector: Floats) -> float:
    least, greatest = np.inf, -np.inf
    for entry in vector:
        least = entry if entry < least else least
        greatest = entry if entry > greatest else greatest
    return greatest - least


@inlined
def _write_laws(transitions: Any, statistics: Statistics, plan: Any, laws: Floats) -> None:
    """A state whose value was cut off moves with the lowest state, and so takes its law."""
    states, scores = len(laws), plan.scores
    actions, lowest = len(scores) // states, -1
    for state in range(states):
        pair = _best_pair(scores, state * actions, actions)
        lowest = pair if lowest < 0 or scores[pair] < scores[lowest] else lowest
    for state in range(states):
        pair = _best_pair(scores, state * actions, actions)
        if plan.gains[state] < scores[pair] - plan.values[state]:
            pair = lowest
        for successor in range(states):
            laws[state, successor] = 0.0
        add_maximiser(transitions, statistics, plan.ranking, pair, laws[state])


@inlined
def _best_pair(scores: Floats, first: int, actions: int) -> int:
    best = first
    for pair in range(first + 1, first + actions):
        best = pair if scores[pair] > scores[best] else best
    return best


@kernel
def _solve(laws: Floats, leak: Floats, change: Floats, rate: float) -> None:
    """Solve (rate·I + I − P)·Δ = change in place, up to a constant.

    Each pivot is a sum of chances to leave, and not 1 less the chance to stay, so that no small
    chance is lost to rounding.
    """
    states, offset = len(change), change[0]
    for state in range(states):
        leak[state] = rate
        change[state] -= offset
    for state in range(states):
        pivot = leak[state]
        for later in range(state + 1, states):
            pivot += laws[state, later]
        laws[state, state] = pivot
        for row in range(state + 1, states):
            share = laws[row, state] / pivot
            if share > 0:
                leak[row] += share * leak[state]
                change[row] += share * change[state]
                for later in range(state + 1, states):
                    laws[row, np.uint64(later)] += share * laws[state, np.uint64(later)]
    constant = change[states - 1] / leak[states - 1]
    change[states - 1] = 0.0
    for state in range(states - 2, -1, -1):
        total = change[state] - leak[state] * constant
        for later in range(state + 1, states):
            total += laws[state, later] * change[later]
        change[state] = total / laws[state, state]
