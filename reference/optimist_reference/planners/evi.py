"""Extended value iteration (Jaksch, Ortner and Auer 2010, section 3.1). Their equation 5 is

    u₀ = 0,    (Lu)(s) = max_a { r̃(s, a) + max_{q ∈ C(s, a)} q·u },    u_{i+1} = Lu_i,

and it stops when span(Lu − u) < ε (their theorem 7). For any u, the best gain of a plausible model
lies between the least and the greatest entry of Lu − u, so the policy that is greedy for the last
u is within ε of it.

The numbers quoted below are the defaults of `PlanningRules` and `Episodic.tie_tolerance`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from optimist_core.arrays import Flags, Floats, Integers
from optimist_core.errors import PlanningError
from optimist_core.task import PlanningRules
from optimist_reference.planners.acceleration import ImplicitSteps, is_due, lost_in_rounding

Operator = Callable[[Floats], Floats]
Sets = TypeVar("Sets", bound="TransitionSets", covariant=True)

WHOLE_RANGE = 1.0
"""The radius of a reward interval that holds all of [0, 1], wherever its centre is."""


class TransitionSets(Protocol):
    """A set C(s, a) of laws for each pair."""

    def maximum(self, values: Floats) -> Floats:
        """The inner maximum of q·values over each pair's set, [S, A]."""

    def maximiser(self, values: Floats) -> Floats:
        """A law q that attains it, [S, A, S]. Only slow plans ask for one."""


class Counts(Protocol):
    """The transitions [S, A, S] and the visits [S, A] before the episode."""

    counts: Integers

    @property
    def visits(self) -> Integers:
        """N(s, a)."""


@dataclass(frozen=True, eq=False)
class PlausibleModels(Generic[Sets]):
    """The set M of section 3.1.1: for each pair an interval of mean rewards and a set of laws."""

    reward_centre: Floats  # r̂, [S, A]
    reward_radius: Floats  # d′, [S, A]
    transitions: Sets
    reward_cap: float = 1

    @property
    def optimistic_rewards(self) -> Floats:
        """r̃ = min(1, r̂ + d′).

        Departure: section 3.1.2 has r̂ + d′ with no clip. We follow step 4 of figure 1, where r̃
        lies in [0, 1]. The two can choose different actions while some r̂ + d′ exceeds 1.
        """
        return np.minimum(self.reward_cap, self.reward_centre + self.reward_radius)


@dataclass(frozen=True, eq=False)
class Problem(Generic[Sets]):
    """What one episode asks of its planner."""

    models: PlausibleModels[Sets]
    statistics: Counts
    available: Flags
    precision: float  # ε
    tie_tolerance: float  # min(1e-9, ε/4)
    rules: PlanningRules
    time: int = 1  # t_k, for a planner whose constraint changes with it


@dataclass(frozen=True, eq=False)
class Plan:
    """The last iterate, and the policy that is greedy for it."""

    values: Floats  # u, with least entry 0
    gains: Floats  # Lu − u
    policy: Integers
    sweeps: int

    def action(self, state: int, rng: np.random.Generator) -> int:
        """π̃(state)."""
        return int(self.policy[state])


def evi(problem: Problem[TransitionSets], restrict: Operator | None = None) -> Plan:
    """Equation 5 with exact inner maxima. Departure: after 1e7 sweeps it raises an error."""
    plan = iterate(problem, problem.models.transitions.maximum, problem.rules.max_sweeps, restrict)
    if plan is None:
        raise PlanningError(
            f"extended value iteration did not stop within {problem.rules.max_sweeps:,} sweeps"
        )
    return plan


def iterate(
    problem: Problem[TransitionSets],
    inner_maximum: Operator,
    max_sweeps: int,
    restrict: Operator | None = None,
) -> Plan | None:
    """Apply L, and then `restrict` if given, until the test is met; None after `max_sweeps`."""
    values = np.zeros(len(problem.available))
    acceleration = ImplicitSteps(problem.models.transitions.maximiser)
    for sweep in range(1, max_sweeps + 1):
        scores = action_values(problem, inner_maximum(values))
        backed_up = scores.max(axis=1)
        gains = (restrict(backed_up) if restrict else backed_up) - values
        # Theorem 7's test. Departure: what a near-tie can cost is taken out of ε.
        precise = np.ptp(gains) + problem.tie_tolerance < problem.precision
        if precise or lost_in_rounding(gains, values, sweep):
            return Plan(values, gains, greedy_policy(problem, scores), sweep)
        if is_due(sweep, len(values)):  # Departure: not before 10,000 sweeps.
            values = acceleration.improve(values, scores, gains)
            values = restrict(values) if restrict else values
        else:
            # Departure: after 1,000 sweeps u moves by 0.9·(Lu − u), for nearly periodic models.
            # This is the aperiodicity transform of their remark 9, with u keeping its scale.
            step = 1 if sweep <= problem.rules.damp_after else problem.rules.damping
            values = values + step * gains
        values = values - values.min()  # which changes neither Lu − u nor the policy
    return None


def action_values(problem: Problem[TransitionSets], inner_maxima: Floats) -> Floats:
    """The braces of equation 5, [S, A], with −∞ for an unavailable pair."""
    return np.where(problem.available, problem.models.optimistic_rewards + inner_maxima, -np.inf)


def greedy_policy(problem: Problem[TransitionSets], scores: Floats) -> Integers:
    """Among the actions that tie for the best: the least visited, then the lowest index.

    Section 3.1 leaves ties open. Departure: UCRL3's appendix D draws among the least visited.
    """
    tied = scores >= scores.max(axis=1, keepdims=True) - problem.tie_tolerance
    return np.asarray(np.where(tied, problem.statistics.visits, np.inf).argmin(axis=1))
