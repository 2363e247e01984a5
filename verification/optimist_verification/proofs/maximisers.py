"""The L1 and box maximisers return q·values for a q that is in the set and beats all others.

Before them, `rank_states` leaves exactly what they expect to read.
"""

from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from optimist_fast.sets.box import Boxes
from optimist_fast.sets.l1 import L1Balls
from optimist_fast.sets.plausible import inner_maximum
from optimist_verification.proofs.executor import Truth, all_of, assume, prove
from optimist_verification.proofs.inputs import PAIR, Case, Inputs, total
from optimist_verification.proofs.reals import Real, real, symbol, symbols


def ranks_any_values(case: Case, afresh: bool) -> None:
    """The case's order is that of the previous sweep, and the new values are arbitrary."""
    inputs = Inputs(case, ranked=not afresh)
    _rank_and_check(inputs, symbols("new", inputs.states), afresh)


def ranks_values_in_order(case: Case, new_order: tuple[int, ...]) -> None:
    """As above, for distinct new values in one order: a single path, so that it can be long."""
    inputs = Inputs(case)
    values = symbols("new", inputs.states)
    assume(*(values[x] > values[y] for x, y in pairwise(new_order)))
    _rank_and_check(inputs, values, False)


def _rank_and_check(inputs: Inputs, values: list[Real], afresh: bool) -> None:
    ranking, statistics = inputs.ranking, inputs.statistics
    inputs.rank(values, afresh)
    order = list(ranking.order)
    prove("the order lists each state once", sorted(order) == list(range(inputs.states)))
    ranked = [values[state] for state in order]
    prove("the order is by decreasing value", *(a >= b for a, b in pairwise(ranked)))
    prove("rank inverts order", [ranking.rank[x] for x in order] == list(range(inputs.states)))
    stored, expected = [*ranking.values, *ranking.prefix], [*ranked, 0, 0, *accumulate(ranked)]
    pairs = zip(stored, expected, strict=True)
    prove("the values and their prefix sums are stored by rank", *(a == b for a, b in pairs))
    for pair, seen in ((0, (0,)), (PAIR, inputs.seen)):
        slots = range(statistics.first[pair], statistics.last_seen[pair])
        places = sorted(order.index(state) for state in seen)
        entries = [statistics.seen[slot] for slot in slots]
        prove("a pair keeps its own entries", all(entry >= slots.start for entry in entries))
        prove(
            "a pair's successors are listed best first, each with its rank",
            [ranking.place[slot] for slot in slots] == places,
            [statistics.successor[entry] for entry in entries] == [order[k] for k in places],
        )


def l1_is_maximal(case: Case) -> None:
    inputs = Inputs(case)
    radius, centre = symbol("radius"), symbols("centre", inputs.states)
    if inputs.seen:
        centre = [mass if x in inputs.seen else real(0) for x, mass in enumerate(centre)]
    assume(_is_law(centre), radius >= (0 if inputs.seen else 2))
    balls = L1Balls(inputs.by_entry(centre), inputs.by_pair(radius))

    q = inputs.weights(inner_maximum(balls, inputs.statistics, inputs.ranking, PAIR))

    distance = total([abs(a - b) for a, b in zip(q, centre, strict=True)])
    prove(f"q = {q} is a law in the ball", _is_law(q), distance <= radius)
    # With bounds on the deviations in place of their absolute values, the rival needs no cases.
    rival, bounds = symbols("rival", inputs.states), symbols("bound", inputs.states)
    near = ((c - d <= p) & (p <= c + d) for p, c, d in zip(rival, centre, bounds, strict=True))
    assume(_is_law(rival), all_of(near), total(bounds) <= radius)
    prove(f"q = {q} dominates each rival in the ball", inputs.dominates(q, rival))


def box_is_maximal(case: Case) -> None:
    inputs = Inputs(case)
    box = any_box(inputs)
    states = range(inputs.states)

    q = inputs.weights(inner_maximum(box.stored, inputs.statistics, inputs.ranking, PAIR))

    prove(f"q = {q} is a law in the box", box.holds(q, states), total(q) == 1)
    rival = symbols("rival", inputs.states)
    assume(box.holds(rival, states), total(rival) == 1)
    prove(f"q = {q} dominates each rival in the box", inputs.dominates(q, rival))


class Box(NamedTuple):
    low: list[Real]
    high: list[Real]
    cap: Real  # the upper end for every unseen state
    stored: Boxes

    def holds(self, q: Sequence[Real], support: Collection[int]) -> Truth:
        """Whether q is within its intervals on the support, and 0 elsewhere."""
        return all_of(
            (self.low[x] <= mass) & (mass <= self.high[x]) if x in support else mass == 0
            for x, mass in enumerate(q)
        )


def any_box(inputs: Inputs) -> Box:
    """Any box that contains a law."""
    cap = symbol("cap")
    low = [symbol(f"low[{x}]") if x in inputs.seen else real(0) for x in range(inputs.states)]
    high = [symbol(f"high[{x}]") if x in inputs.seen else cap for x in range(inputs.states)]
    ordered = all_of((a >= 0) & (a <= b) for a, b in zip(low, high, strict=True))
    assume(ordered, cap >= 0, total(low) <= 1, total(high) >= 1)
    stored = Boxes(inputs.by_entry(low), inputs.by_entry(high), inputs.by_pair(cap))
    return Box(low, high, cap, stored)


def _is_law(q: Sequence[Real]) -> Truth:
    return all_of([*(mass >= 0 for mass in q), total(q) == 1])
