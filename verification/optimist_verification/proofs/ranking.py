"""`rank_states` leaves exactly what the maximisers expect to read."""

from itertools import accumulate, pairwise
from typing import Any

from optimist_fast.sets.ranking import rank_states
from optimist_verification.proofs.executor import assume, prove
from optimist_verification.proofs.inputs import PAIR, Case, Inputs
from optimist_verification.proofs.memory import Array
from optimist_verification.proofs.reals import symbols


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


def _rank_and_check(inputs: Inputs, values: Any, afresh: bool) -> None:
    ranking, statistics = inputs.ranking, inputs.statistics
    array: Any = Array(values)
    rank_states(ranking, statistics, array, afresh)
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
        prove(
            "a pair's successors are listed best first, each with its rank",
            [ranking.place[slot] for slot in slots] == places,
            [statistics.seen[slot] for slot in slots] == [slots.start + order[k] for k in places],
        )
