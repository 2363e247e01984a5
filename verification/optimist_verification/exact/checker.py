"""Check that a solution is optimal, with Python's own fractions and without solving anything.

For the policy's chain P and rewards r, the equations

    Pg = g,    r + Ph = g + h,    Pw = h + w

make g its gain and h its bias: multiplying by the limit P* gives g = P*r and P*h = 0. If for every
other action the first nonzero one of  Pg − g,  r + Ph − g − h,  Pw − h − w  is negative, no policy
has a greater gain anywhere, and none with the same gain has a greater bias. The chains may be
periodic and have several recurrent classes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from optimist_core.errors import PlanningError
from optimist_verification.exact.model import Action, Model

_LEVEL = (Fraction(0),) * 3


@dataclass(frozen=True)
class ExactSolution:
    """The optimal gain, bias, policy and diameter of `model`, and what proves them."""

    model: Model
    gain: list[Fraction]
    bias: list[Fraction]
    policy: list[int]
    diameter: Fraction | None
    """None if it is infinite."""
    timing: list[Fraction]
    """w, which proves that the bias is the greatest."""
    travel_times: list[list[Fraction]]
    """[target][state], the least expected times. Empty if the diameter is infinite."""
    trap: list[int]
    """If the diameter is infinite, some but not all states, which no action leaves."""


def check(solution: ExactSolution) -> None:
    """Raise PlanningError unless the solution is right for its model."""
    _check_model(solution.model)
    _check_optimality(solution)
    if solution.diameter is None:
        _check_trap(solution.model, set(solution.trap))
    else:
        _check_travel_times(solution.model, solution.travel_times, solution.diameter)


def _check_model(model: Model) -> None:
    for state, actions in enumerate(model):
        for number, (_, law) in actions.items():
            possible = all(chance > 0 and 0 <= x < len(model) for x, chance in law.items())
            _require(possible and sum(law.values()) == 1, f"{(state, number)} has no law")


def _check_optimality(solution: ExactSolution) -> None:
    g, h, w = solution.gain, solution.bias, solution.timing
    lengths = {len(vector) for vector in (g, h, w, solution.policy, solution.model)}
    _require(len(lengths) == 1, "each state should have a gain, a bias and an action")
    for state, (actions, played) in enumerate(zip(solution.model, solution.policy, strict=True)):
        advantages = {
            number: (
                _expected(action, g) - g[state],
                action.reward + _expected(action, h) - g[state] - h[state],
                _expected(action, w) - h[state] - w[state],
            )
            for number, action in actions.items()
        }
        _require(advantages.get(played) == _LEVEL, f"the policy's equations fail at {state}")
        _require(max(advantages.values()) == _LEVEL, f"state {state} has a better action")


def _check_travel_times(model: Model, times: list[list[Fraction]], diameter: Fraction) -> None:
    """A finite solution of H(y) = 0, H(x) = 1 + min_a Σ p·H is the least expected time to y."""
    states = len(model)
    _require([len(row) for row in times] == [states] * states, "each journey should have a time")
    for target, row in enumerate(times):
        step = math.lcm(*(time.denominator for time in row))  # whole numbers add faster
        scaled = [time.numerator * (step // time.denominator) for time in row]
        for state, actions in enumerate(model):
            least = step + min(_expected(action, scaled) for action in actions.values())
            holds = scaled[state] == (0 if state == target else least)
            _require(holds, f"the time from {state} to {target} is not the least")
    _require(diameter == max(map(max, times)), "the diameter is not the longest time")


def _check_trap(model: Model, trap: set[int]) -> None:
    _require(set() < trap < set(range(len(model))), "a trap should hold some states but not all")
    for state in trap:
        stays = all(action.law.keys() <= trap for action in model[state].values())
        _require(stays, f"state {state} can leave the trap")


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise PlanningError(f"the exact solution failed its check: {otherwise}")


def _expected(action: Action, values: Sequence[Fraction] | Sequence[int]) -> Fraction:
    return sum((chance * values[x] for x, chance in action.law.items()), start=Fraction(0))
