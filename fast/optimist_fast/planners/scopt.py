"""ScOpt: value iteration with the values cut off at a given span."""

from typing import NamedTuple

import numpy as np

from optimist_core.algorithms.base import Algorithm
from optimist_core.arrays import Floats
from optimist_core.task import Task
from optimist_fast.arrays import buffer
from optimist_fast.compiling import implements, inlined, kernel
from optimist_fast.planners.evi import (
    Plan,
    at_time,
    best_score,
    choose_action,
    evi,
    restrict,
    solve,
)
from optimist_fast.sets.plausible import PlausibleModels, inner_maximum
from optimist_fast.sets.ranking import rank_states
from optimist_fast.statistics import Statistics


class ScOpt(NamedTuple):
    span: float
    excess: Floats  # [S], how far Lu lies above the ceiling
    mixing_chance: Floats  # [S]
    depth: Floats  # [S], max u − u
    guessed: bool = False  # if so, the span doubles whenever the time passes a power of 16


def new_scopt(algorithm: Algorithm, task: Task) -> ScOpt:
    given = algorithm.span_bound
    span = 1.0 if given is None else given / float(np.ptp(task.reward_range))
    return ScOpt(span, buffer(task.states), buffer(task.states), buffer(task.states), given is None)


@implements(at_time, ScOpt)
def _at_time(planner: ScOpt, time: int) -> ScOpt:
    span, digits = planner.span, time - 1 if planner.guessed else 0
    while digits > 0:
        span, digits = 2 * span, digits >> 4
    return ScOpt(span, planner.excess, planner.mixing_chance, planner.depth, False)


@implements(restrict, ScOpt)
def _restrict(planner: ScOpt, backed_up: Floats) -> None:
    truncate(backed_up, planner.span, planner.excess)


@inlined
def truncate(backed_up: Floats, span: float, excess: Floats) -> None:
    """Lower each entry to at most the least one plus `span`, and write by how much."""
    least = backed_up[0]
    for value in backed_up:
        least = value if value < least else least
    ceiling = least + span
    for state in range(len(backed_up)):
        excess[state] = 0
        if backed_up[state] > ceiling:
            excess[state] = backed_up[state] - ceiling
            backed_up[state] = ceiling


@inlined
def mixing_chance(ceiling: float, excess: float, worst: float) -> float:
    """The weight on `worst` that brings the greedy value, ceiling + excess, down to the ceiling."""
    return excess / (ceiling + excess - worst)


@implements(solve, ScOpt)
def _solve(
    planner: ScOpt, models: PlausibleModels, statistics: Statistics, plan: Plan, precision: float
) -> None:
    evi(planner, models, statistics, plan, precision)
    tolerance = min(plan.tie_tolerance, 0.25 * precision)  # as in `iterate`
    _add_mixing_actions(planner, models, statistics, plan, tolerance)


@kernel
def _add_mixing_actions(
    planner: ScOpt, models: PlausibleModels, statistics: Statistics, plan: Plan, tolerance: float
) -> None:
    # The least q·u over a set is the top value minus the greatest q·depth.
    states, top = len(plan.values), plan.ranking.values[0]
    actions = len(plan.scores) // states
    for state in range(states):
        planner.depth[state] = top - plan.values[state]
    rank_states(plan.ranking, statistics, planner.depth, False)
    for state in range(states):
        planner.mixing_chance[state], plan.policy[states + state] = 0, plan.policy[state]
        if planner.excess[state] > tolerance:
            for pair in range(state * actions, (state + 1) * actions):
                if plan.scores[pair] > -np.inf:
                    plan.scores[pair] = inner_maximum(
                        models.transitions, statistics, plan.ranking, pair
                    )
            plan.policy[states + state] = choose_action(plan, statistics, state, tolerance)
            worst = top - best_score(plan, state * actions, actions)
            ceiling = plan.values[state] + plan.gains[state]
            planner.mixing_chance[state] = mixing_chance(ceiling, planner.excess[state], worst)
