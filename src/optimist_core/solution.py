"""What analysing a known model gives. All values are in the model's own reward units."""

from dataclasses import dataclass

from optimist_core import display
from optimist_core.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Solution:
    """The optimal gain g* [S], the optimal bias h* [S] and a policy [S] that has both.

    h* is the greatest bias of any policy with gain g*, where a policy's bias has long-run mean 0.
    `gaps` [S, A] holds g*(s) + h*(s) − r(s, a) − Σ p(x|s, a)·h*(x), and inf for a pair that is
    unavailable or that lowers the gain.
    """

    gain: Floats
    bias: Floats
    policy: Integers
    gaps: Floats

    @property
    def bias_span(self) -> float:
        """The greatest bias minus the least."""
        return float(self.bias.max() - self.bias.min())

    def _repr_html_(self) -> str:
        title = f"Optimal solution, with {_gain(self.gain)} and bias span {self.bias_span:.6g}"
        return _by_state(title, action=self.policy, gain=self.gain, bias=self.bias)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A policy's gain g [S] and bias h [S], with g + h = r + Ph and long-run mean 0.

    `stationary` [S] is the long-run share of time in each state, from the model's start state. With
    one recurrent class it is the only stationary distribution.
    """

    gain: Floats
    bias: Floats
    stationary: Floats

    def _repr_html_(self) -> str:
        title = f"A policy with {_gain(self.gain)}"
        return _by_state(title, gain=self.gain, bias=self.bias, stationary=self.stationary)


@dataclass(frozen=True, eq=False)
class Diameters:
    """The greatest least expected travel time between two states, inf if one may never arrive.

    `overall` ranges over all states, and `local[s]` over the possible successors of s.
    """

    overall: float
    local: Floats


@dataclass(frozen=True, eq=False)
class Iterates:
    """Value iteration's u₀ = 0, u₁, …, uₙ as `values` [n + 1, S], and its last sweep's policy."""

    values: Floats
    policy: Integers

    @property
    def gain_bounds(self) -> tuple[float, float]:
        """The least and greatest of uₙ − uₙ₋₁. Up to rounding, every g*(s) lies between them."""
        step = self.values[-1] - self.values[-2]
        return float(step.min()), float(step.max())


def _gain(gain: Floats) -> str:
    low, high = display.shown(gain.min()), display.shown(gain.max())
    return f"gain {low}" if low == high else f"gains from {low} to {high}"


def _by_state(title: str, **columns: Floats | Integers) -> str:
    states = len(columns["gain"])
    rows = zip(range(states), *columns.values(), strict=True)
    return display.summary(title, ["state", *columns], rows, states)
