"""NOSS falls short of the box maximum M by no more than it says, for values f ≥ 0.

With V what it returns and g its guard:    V ≤ M ≤ V + max(g, min(κ, V) − g).
"""

from collections.abc import Collection
from itertools import pairwise
from typing import Any
from unittest.mock import patch

import numpy as np

from optimist_fast.planners import noss as kernels
from optimist_fast.planners.evi import back_up
from optimist_fast.sets.box import fill
from optimist_fast.sets.plausible import inner_maximum
from optimist_verification.proofs.executor import Truth, assume, negation, prove
from optimist_verification.proofs.inputs import PAIR, Array, Case, Inputs, lifted, total
from optimist_verification.proofs.maximisers import Box, any_box
from optimist_verification.proofs.reals import Real, real, symbol, symbols

GAMMA = 10
"""κ is deliberately stated again here: the theorem must not take it from the kernel."""


def support_is_valued_exactly(case: Case, extras: int) -> None:
    """`fill` is F(X), for X the successors seen and the `extras` best other states."""
    inputs, box = _ranked_box(case)
    kept = fill(box.stored, inputs.statistics, inputs.ranking, PAIR, extras)
    _prove_best_partial_law(inputs, box, kept, _support(inputs, extras))


def rest_is_valued_exactly(case: Case, extras: int) -> None:
    """`left_out_value` is F(Xᶜ)."""
    inputs, box = _ranked_box(case)
    rest = set(inputs.order) - _support(inputs, extras)
    _prove_best_partial_law(inputs, box, _left_out(inputs, box, extras), rest)


def shortfall_is_bounded(case: Case, extras_before: int) -> None:
    """One back-up, after earlier sweeps have left any number of extras."""
    inputs, box = _ranked_box(case)
    noss = _restarted(inputs, box)
    noss.extras[PAIR] = max(noss.extras[PAIR], extras_before)
    noss.kappa_per_span[PAIR] = symbol("kappa_per_span")
    arguments = (box.stored, inputs.statistics, inputs.ranking, PAIR)

    kept = back_up(noss, *arguments)

    extras, exact = noss.extras[PAIR], inner_maximum(*arguments)
    prove("the support does not shrink", extras >= extras_before)
    q, best = inputs.weights(kept), inputs.weights(exact)
    if extras >= noss.enough[PAIR]:
        prove("a support that is large enough gives M", *map(Real.__eq__, q, best))
        return
    left_out = _left_out(inputs, box, extras)
    both = [a + b for a, b in zip(q, inputs.weights(left_out), strict=True)]
    prove("V ≤ M", inputs.dominates(best, q))
    prove("M ≤ V + F(Xᶜ)", inputs.dominates(both, best))
    kappa = noss.kappa_per_span[PAIR] * inputs.values[inputs.order[0]]
    prove("F(Xᶜ) ≤ max(g, min(κ, V) − g)", _acceptable(kept, left_out, kappa, noss.guard))


def restart_is_right(case: Case) -> None:
    """κ = γ·span·|seen|/max(1, max N)^(2/3), and `enough` extras give M."""
    inputs, box = _ranked_box(case)
    root = symbol("root")  # of the largest count, or of 1
    visits = symbols("visits", 2)
    inputs.statistics.visits = Array(visits)
    noss = _restarted(inputs, box)
    extras = 0 if inputs.seen else inputs.states
    prove("only an unvisited pair starts with extras", noss.extras[PAIR] == extras)
    arguments = (box.stored, inputs.statistics, inputs.ranking, PAIR)
    enough, exact = fill(*arguments, noss.enough[PAIR]), inner_maximum(*arguments)
    prove("enough extras give M", *map(Real.__eq__, inputs.weights(enough), inputs.weights(exact)))
    is_root = root**3 == max(real(1), *visits)
    is_kappa = noss.kappa_per_span[PAIR] * root**2 == GAMMA * len(inputs.seen)
    prove("κ follows its formula", negation(is_root) | is_kappa)


def search_finds_least_support(states: int, extras_before: int, enough: int) -> None:
    """`select` stops where adding one state at a time would.

    Here F(X) is any rising sequence and F(Xᶜ) any falling one, in place of their two kernels.
    """
    inputs, box = _ranked_box(Case(tuple(range(states)), (states - 1,)))
    kept, left_out = symbols("kept", states + 1), symbols("left_out", states + 1)
    assume(*(a <= b for a, b in pairwise(kept)), *(a >= b for a, b in pairwise(left_out)))
    noss = _blank_noss()
    noss.extras[PAIR], noss.enough[PAIR] = extras_before, enough
    with (
        patch.object(kernels, "fill", lambda *arguments: kept[arguments[-1]]),
        patch.object(kernels, "left_out_value", lambda *arguments: left_out[arguments[-1]]),
    ):
        value = back_up(noss, box.stored, inputs.statistics, inputs.ranking, PAIR)

    extras, best, best_seen = noss.extras[PAIR], inputs.values[0], inputs.values[-1]
    kappa = noss.kappa_per_span[PAIR] * best
    least = max(extras_before, 0 if best_seen >= best - noss.guard else 1)
    while least < enough and not _acceptable(kept[least], left_out[least], kappa, noss.guard):
        least += 1
    prove("the least acceptable support is kept", min(extras, enough) == min(least, enough))
    prove("its value is returned", value == kept[least if least < enough else states])


def _acceptable(kept: Any, left_out: Any, kappa: Any, guard: Any) -> Truth:
    small: Truth = (left_out < kappa - guard) & (left_out < kept - guard)
    negligible: Truth = left_out <= guard
    return negligible | small


def _ranked_box(case: Case) -> tuple[Inputs, Box]:
    inputs = Inputs(case)
    box = any_box(inputs)
    assume(box.cap > 0, inputs.values[inputs.order[-1]] >= 0)
    return inputs, box


def _blank_noss() -> Any:
    guard = symbol("guard")
    assume(guard >= 0)
    counts = np.ones(2, np.uint32)
    fields: list[Any] = [lifted(counts), lifted(counts), Array(symbols("kappa_per_span", 2)), guard]
    return kernels.Noss(*fields)


def _restarted(inputs: Inputs, box: Box) -> Any:
    # `restart` also visits the other pair, which therefore needs a real box.
    noss, low, high = _blank_noss(), Array(box.stored.low), Array(box.stored.unseen_high)
    low[0], high[0] = real(0), real(1)
    boxes: Any = box.stored._replace(low=low, unseen_high=high)  # type: ignore[arg-type]
    kernels.restart(noss, boxes, inputs.statistics, inputs.states)
    return noss


def _support(inputs: Inputs, extras: int) -> set[int]:
    unseen = [state for state in inputs.order if state not in inputs.seen]
    return {*inputs.seen, *unseen[:extras]}


def _left_out(inputs: Inputs, box: Box, extras: int) -> Any:
    cap: Any = box.cap
    return kernels.left_out_value(inputs.statistics, inputs.ranking, PAIR, cap, extras)


def _prove_best_partial_law(inputs: Inputs, box: Box, value: Any, support: Collection[int]) -> None:
    q, rival = inputs.weights(value), symbols("rival", inputs.states)
    prove(f"q = {q} is a partial law on {support}", box.holds(q, support), total(q) <= 1)
    assume(box.holds(rival, support), total(rival) <= 1)
    prove(f"q = {q} dominates each partial law on {support}", inputs.dominates(q, rival))
