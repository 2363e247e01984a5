"""FOCUS: discounted empirical laws with a Bernstein bonus, and values cut off at a span."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from optimist_core.algorithms.focus import FOCUS
from optimist_core.arrays import Floats
from optimist_core.task import Task
from optimist_fast.arrays import buffer
from optimist_fast.compiling import implements, inlined
from optimist_fast.episodic import EpisodicLearner, assemble, renew
from optimist_fast.learners import make_learner
from optimist_fast.planners.evi import Plan, restrict, score_pairs
from optimist_fast.planners.scopt import truncate
from optimist_fast.sets.plausible import PlausibleModels, add_maximiser
from optimist_fast.sets.ranking import Ranking
from optimist_fast.statistics import Layout, Statistics, write_law


class Clipped(NamedTuple):
    """Serves as the variant, the sets and the planner. It needs no ranking of the states."""

    span: float  # H
    logarithm: float  # U
    discount: float
    law: Floats  # [entries]
    weight: Floats  # [pairs], of the standard deviation in the bonus
    floor: Floats  # [pairs], the least bonus
    values: Floats  # [S], those of the latest sweep
    excess: Floats  # [S]
    scale: float = 1.0


@make_learner.register
def build(algorithm: FOCUS, task: Task, layout: Layout) -> EpisodicLearner:
    states, pairs = task.states, task.available.size
    span = math.sqrt(task.horizon / pairs) / states
    if algorithm.span is not None:
        span = 2 * algorithm.span / float(np.ptp(task.reward_range))
    logarithm = math.log(9 * states * pairs) + math.log(task.horizon) - math.log(task.delta)
    law, discount = buffer(len(layout.successor)), (task.horizon - 1) / task.horizon
    arrays = law, buffer(pairs), buffer(pairs), buffer(states), buffer(states)
    clipped = Clipped(max(1.0, span), logarithm, discount, *arrays)
    learner = assemble(algorithm, task, layout, clipped, clipped, clipped, precision_power=1)
    learner.models.fitted_visits[:] = -1  # an unvisited pair has a bonus too
    return learner


@implements(renew, Clipped)
def _renew(
    clipped: Clipped, models: PlausibleModels, statistics: Statistics, time: int, rng: Generator
) -> None:
    scale = clipped.scale
    for pair, visits in enumerate(statistics.visits):
        if visits != models.fitted_visits[pair]:
            models.fitted_visits[pair] = visits
            write_law(statistics, pair, clipped.law)
            rate = clipped.logarithm / max(1, visits)
            clipped.weight[pair] = scale * math.sqrt(16 * rate)
            clipped.floor[pair] = 32 * scale * max(1.0, scale) * clipped.span * rate
            if not models.known_rewards:
                mean, radius = statistics.reward_mean[pair], scale * math.sqrt(0.5 * rate)
                models.reward_centre[pair], models.reward_radius[pair] = mean, radius
                if models.optimistic_rewards[pair] > -np.inf:
                    models.optimistic_rewards[pair] = min(1.0, mean + radius)


@implements(score_pairs, Clipped)
def _score_pairs(
    clipped: Clipped, models: PlausibleModels, statistics: Statistics, plan: Plan, afresh: bool
) -> None:
    total = 0.0
    for state, value in enumerate(plan.values):
        clipped.values[state] = value
        total += value
    for pair, visits in enumerate(statistics.visits):
        # Without a visit the law is uniform, and the floor exceeds any bonus from its variance.
        mean, bonus = total / len(plan.values), clipped.floor[pair]
        if visits > 0:
            mean, variance = _moments(clipped, statistics, pair)
            if clipped.weight[pair] ** 2 * variance > bonus * bonus:
                bonus = clipped.weight[pair] * math.sqrt(variance)
        plan.scores[pair] = models.optimistic_rewards[pair] + clipped.discount * (mean + bonus)


@inlined
def _moments(clipped: Clipped, statistics: Statistics, pair: int) -> tuple[float, float]:
    """Of the next value. An entry that was not seen has the probability 0."""
    mean = variance = 0.0
    for entry in range(statistics.first[pair], statistics.first[pair + 1]):
        mean += clipped.law[entry] * clipped.values[statistics.successor[entry]]
    for entry in range(statistics.first[pair], statistics.first[pair + 1]):
        variance += clipped.law[entry] * (clipped.values[statistics.successor[entry]] - mean) ** 2
    return mean, variance


@implements(restrict, Clipped)
def _clip(clipped: Clipped, backed_up: Floats) -> None:
    truncate(backed_up, clipped.span, clipped.excess)


@implements(add_maximiser, Clipped)
def _add_tilted_law(
    clipped: Clipped, statistics: Statistics, ranking: Ranking, pair: int, law: Floats
) -> None:
    if statistics.visits[pair] == 0:
        for state in range(len(law)):
            law[state] += 1 / len(law)
    else:
        mean, variance = _moments(clipped, statistics, pair)
        bonus = clipped.weight[pair] * math.sqrt(variance)
        tilt = bonus / variance if bonus > clipped.floor[pair] else 0.0
        for entry in range(statistics.first[pair], statistics.first[pair + 1]):
            successor = statistics.successor[entry]
            law[successor] += clipped.law[entry] * (1 + tilt * (clipped.values[successor] - mean))
