"""EVI-NOSS: each inner maximum runs over a support X, and not over all states.

X holds the successors seen and the best few unseen states, whose number is the pair's `extras`.
F(X) is the greatest q·u with q in the box and on X. X grows until F(Xᶜ) is below min(κ, F(X)).
"""

from typing import NamedTuple

import numpy as np

from optimist_core.arrays import Floats
from optimist_core.task import Task
from optimist_fast.arrays import Indices, buffer, signed
from optimist_fast.compiling import implements, inlined, kernel
from optimist_fast.planners.evi import HANDOVERS, Plan, back_up, evi, iterate, solve
from optimist_fast.sets.box import Boxes, fill
from optimist_fast.sets.plausible import PlausibleModels
from optimist_fast.sets.ranking import Ranking
from optimist_fast.statistics import Statistics


class Noss(NamedTuple):
    extras: Indices  # [pairs]
    enough: Indices  # [pairs], the number of extras beyond which F(X) no longer changes
    kappa_per_span: Floats  # [pairs]
    guard: float


def new_noss(task: Task) -> Noss:
    pairs = task.available.size
    return Noss(
        buffer(pairs, np.uint32), buffer(pairs, np.uint32), buffer(pairs), task.rules.noss_guard
    )


@implements(solve, Noss)
@inlined
def evi_noss(
    noss: Noss, models: PlausibleModels, statistics: Statistics, plan: Plan, precision: float
) -> None:
    """Hand over to EVI, which has full supports, if NOSS does not stop in time."""
    restart(noss, models.transitions, statistics, len(plan.values))
    if not iterate(noss, models, statistics, plan, precision, plan.rules.hand_over_after):
        plan.tally[HANDOVERS] += 1
        for pair in range(len(noss.extras)):
            noss.extras[pair] = len(plan.values)
        evi(noss, models, statistics, plan, precision)


@kernel
def restart(noss: Noss, boxes: Boxes, statistics: Statistics, states: int) -> None:
    """Empty the supports of extras, and set κ/span(u) = 10·(successors seen)/(max N)^(2/3)."""
    most_visits = 1
    for visits in statistics.visits:
        most_visits = max(most_visits, visits)
    scale = 10 / np.cbrt(most_visits) ** 2
    for pair in range(len(noss.extras)):
        first, last = signed(statistics.first[pair]), signed(statistics.last_seen[pair])
        spare = 1.0
        for slot in range(first, last):
            spare -= boxes.low[statistics.seen[slot]]
        noss.enough[pair] = min(states - (last - first), spare / boxes.unseen_high[pair] + 1)
        noss.extras[pair] = 0 if last > first else states
        noss.kappa_per_span[pair] = scale * (last - first)


@implements(back_up, Noss)
@inlined
def _near_optimistic(
    noss: Noss, boxes: Boxes, statistics: Statistics, ranking: Ranking, pair: int
) -> float:
    extras, enough = signed(noss.extras[pair]), signed(noss.enough[pair])
    if extras >= enough:
        return fill(boxes, statistics, ranking, pair, len(ranking.order))
    return select(noss, boxes, statistics, ranking, pair, extras, enough)


@inlined
def select(
    noss: Noss,
    boxes: Boxes,
    statistics: Statistics,
    ranking: Ranking,
    pair: int,
    extras: int,
    enough: int,
) -> float:
    """Find the least acceptable number of extras from `extras` to `enough`; return its F(X).

    F(X) grows with the support and F(Xᶜ) shrinks, so after two single steps, which is what most
    sweeps need, the search bisects.
    """
    best_seen = ranking.values[ranking.place[statistics.first[pair]]]
    if extras == 0 and best_seen < ranking.values[0] - noss.guard:
        extras = 1
    kappa = noss.kappa_per_span[pair] * ranking.values[0]
    cap, single_steps = boxes.unseen_high[pair], 2
    accepted, kept = enough, -1.0
    while extras < accepted:
        trial = extras if single_steps > 0 else (extras + accepted) >> 1
        single_steps -= 1
        left_out = left_out_value(statistics, ranking, pair, cap, trial)
        if left_out <= noss.guard or left_out < kappa - noss.guard:
            value = fill(boxes, statistics, ranking, pair, trial)
            if left_out <= noss.guard or left_out < value - noss.guard:
                accepted, kept = trial, value
                continue
        extras = trial + 1
    if accepted < enough:
        noss.extras[pair] = accepted
        return kept
    noss.extras[pair] = len(ranking.order)
    return fill(boxes, statistics, ranking, pair, len(ranking.order))


@inlined
def left_out_value(
    statistics: Statistics, ranking: Ranking, pair: int, cap: float, extras: int
) -> float:
    """F(Xᶜ): a mass of 1 on the unseen states after the `extras` best, at most `cap` on each."""
    states = len(ranking.order)
    whole = states if states * cap <= 1 else int(1 / cap)
    start, stop, seen_between = extras, extras + whole, 0
    for slot in range(statistics.first[pair], statistics.last_seen[pair]):
        place = signed(ranking.place[slot])
        if place < start:
            start, stop = start + 1, stop + 1
        elif place <= stop:
            stop += 1
            seen_between += ranking.values[place]
    start, stop = min(start, states), min(stop, states)
    filled = ranking.prefix[stop] - ranking.prefix[start] - seen_between
    return float(cap * filled + (1 - whole * cap) * ranking.values[stop])
