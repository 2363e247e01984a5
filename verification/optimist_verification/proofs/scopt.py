"""ScOpt cuts Lu off at θ = min Lu + c, and mixes two actions so as to earn what is left."""

from itertools import compress
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from optimist_fast.compiling import implements
from optimist_fast.planners import evi, scopt
from optimist_fast.sets.plausible import inner_maximum
from optimist_fast.sets.ranking import Ranking
from optimist_verification.proofs.executor import assume, prove
from optimist_verification.proofs.inputs import Array, Case, Inputs
from optimist_verification.proofs.reals import Real, symbol, symbols

SPAN = symbol("span")


def truncation_is_right(states: int) -> None:
    assume(SPAN >= 0)
    planner, before = _planner(states), symbols("backed_up", states)
    after: Any = Array(before)

    evi.restrict(planner, after)

    ceiling = min(before) + SPAN
    for old, new, excess in zip(before, after, planner.excess, strict=True):
        is_least = (new <= old) & (new <= ceiling) & ((new == old) | (new == ceiling))
        prove("an entry becomes min(Lu, θ)", is_least)
        prove("the excess is what was cut off", excess == old - new)


class AnySets(NamedTuple):
    """Stands for sets of any kind, of which only each pair's least q·u matters."""

    values: list[Real]
    top: Real
    worst: list[Real]


@implements(inner_maximum, AnySets)
def _greatest_depth(sets: AnySets, statistics: Any, ranking: Ranking, pair: int) -> Any:
    ranked = zip(ranking.order, ranking.values, strict=False)
    prove("the sets are given max u − u", *(v == sets.top - sets.values[x] for x, v in ranked))
    return sets.top - sets.worst[pair]


def mixture_earns_the_ceiling(order: tuple[int, ...], available: tuple[bool, ...]) -> None:
    """From the scores of the last sweep to the policy. `available` has a flag for each pair."""
    inputs = Inputs(Case(order, ()))
    top, worst = inputs.values[order[0]], symbols("worst", len(available))
    scores = [symbol(f"score[{pair}]") if ok else -np.inf for pair, ok in enumerate(available)]
    assume(inputs.values[order[-1]] == 0, top <= SPAN, *((w >= 0) & (w <= top) for w in worst))
    tolerance = symbol("tolerance")
    assume(*(score >= 0 for score in compress(scores, available)), tolerance >= 0)

    chances, policy = _plan(inputs, AnySets(inputs.values, top, worst), scores, tolerance)

    actions = len(available) // inputs.states
    offered = list(compress(range(len(available)), available))
    choices = [[pair for pair in offered if pair // actions == x] for x in range(inputs.states)]
    best = [max(scores[pair] for pair in pairs) for pairs in choices]
    ceiling = min(best) + SPAN
    for state, (pairs, chance) in enumerate(zip(choices, chances, strict=True)):
        greedy, mixing = (state * actions + policy[state + shift] for shift in (0, inputs.states))
        prove("both actions are available", greedy in pairs, mixing in pairs)
        prove("the first is greedy", scores[greedy] >= best[state] - tolerance)
        if best[state] <= ceiling + tolerance:
            prove("without an excess there is no mixing action", chance == 0)
            continue
        least = min(worst[pair] for pair in pairs)
        prove("the mixing action has the least worst case", worst[mixing] <= least + tolerance)
        prove("its chance is a probability", chance >= 0, chance <= 1)
        prove("the mixture earns θ", (1 - chance) * best[state] + chance * least == ceiling)


def _plan(inputs: Inputs, sets: AnySets, scores: list[Any], tolerance: Real) -> tuple[Any, Any]:
    """Run the planner, with value iteration cut down to the end of its last sweep."""
    states, planner, nothing = inputs.states, _planner(inputs.states), Array([0] * len(scores))
    statistics: Any = SimpleNamespace(visits=nothing, first=nothing, last_seen=nothing)
    models: Any = SimpleNamespace(transitions=sets)
    precision: Any = 4 * tolerance
    plan: Any = SimpleNamespace(
        values=Array(inputs.values),
        gains=Array(symbols("old_gain", states)),
        policy=Array([-1] * 2 * states),
        scores=Array(scores),
        ranking=inputs.ranking,
        tie_tolerance=tolerance,
    )

    def last_sweep(*_: Any) -> None:
        evi._span_of_gains(planner, plan)
        for state in range(states):
            plan.policy[state] = evi.choose_action(plan, statistics, state, plan.tie_tolerance)

    with patch.object(scopt, "evi", last_sweep):
        evi.solve(planner, models, statistics, plan, precision)
    return planner.mixing_chance, plan.policy


def _planner(states: int) -> Any:
    """Its buffers hold whatever an earlier plan left."""
    fields: list[Any] = [Array(symbols(f"old_{name}", states)) for name in scopt.ScOpt._fields[1:]]
    span: Any = SPAN
    return scopt.ScOpt(span, *fields)
