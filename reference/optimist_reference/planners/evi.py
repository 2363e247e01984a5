"""Extended value iteration (Jaksch, Ortner and Auer 2010, section 3.1).

    u₀ = 0,    (Lu)(s) = max_a { r̃(s, a) + max_{q ∈ C(s, a)} q·u },    u_{i+1} = Lu_i,

until span(Lu − u) < ε. For any u, the best gain of a plausible model lies between the least and
the greatest entry of Lu − u, so the policy that is greedy for the last u is within ε of it.

Three additions, set in `PlanningRules`: near-ties go to the least visited action, at a cost that
is taken out of ε; slow iterations are damped; and an iteration that does not stop is an error.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

import numpy as np

from optimist_core.arrays import Flags, Floats, Integers
from optimist_core.errors import PlanningError
from optimist_core.task import PlanningRules
from optimist_reference.sets.plausible import PlausibleModels, Sets, TransitionSets
from optimist_reference.statistics import Statistics

Operator = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Problem(Generic[Sets]):
    """What one episode asks of its planner."""

    models: PlausibleModels[Sets]
    statistics: Statistics
    available: Flags
    precision: float
    tie_tolerance: float
    rules: PlanningRules


@dataclass(frozen=True, eq=False)
class Plan:
    values: Floats
    """The last u, with least entry 0."""
    gains: Floats
    """Lu − u."""
    policy: Integers
    sweeps: int

    def action(self, state: int, rng: np.random.Generator) -> int:
        return int(self.policy[state])


def unrestricted(backed_up: Floats) -> Floats:
    return backed_up


def evi(problem: Problem[TransitionSets], restrict: Operator = unrestricted) -> Plan:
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
    restrict: Operator = unrestricted,
) -> Plan | None:
    """Sweep until the stopping test is met, or return None after `max_sweeps`."""
    values = np.zeros(len(problem.available))
    for sweep in range(1, max_sweeps + 1):
        scores = action_values(problem, inner_maximum(values))
        gains = restrict(scores.max(axis=1)) - values
        if np.ptp(gains) + problem.tie_tolerance < problem.precision:
            return Plan(values, gains, greedy_policy(problem, scores), sweep)
        # A step below 1 is the aperiodicity transform, written so that u keeps its scale.
        step = 1 if sweep <= problem.rules.damp_after else problem.rules.damping
        values = values + step * gains
        values = values - values.min()
    return None


def action_values(problem: Problem[TransitionSets], inner_maxima: Floats) -> Floats:
    return np.where(problem.available, problem.models.optimistic_rewards + inner_maxima, -np.inf)


def greedy_policy(problem: Problem[TransitionSets], scores: Floats) -> Integers:
    """Among the actions that tie for the best: the least visited, then the lowest index."""
    tied = scores >= scores.max(axis=1, keepdims=True) - problem.tie_tolerance
    return np.asarray(np.where(tied, problem.statistics.visits, np.inf).argmin(axis=1))
