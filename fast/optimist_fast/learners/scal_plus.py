"""SCAL+: the empirical model with a bonus on its rewards, planned by ScOpt."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from optimist_core.algorithms.span_bounded import SCALPlus
from optimist_core.arrays import Floats
from optimist_core.task import Task
from optimist_fast.arrays import buffer_of
from optimist_fast.compiling import implements
from optimist_fast.episodic import EpisodicLearner, assemble, renew
from optimist_fast.learners import make_learner
from optimist_fast.planners.scopt import new_scopt
from optimist_fast.sets.plausible import (
    PlausibleModels,
    add_maximiser,
    inner_maximum,
    padded_reward_radius,
)
from optimist_fast.sets.ranking import Ranking
from optimist_fast.statistics import Layout, Statistics


class Bonus(NamedTuple):
    span: float
    offset: float  # log(20SA/δ)
    scale: float = 1.0


class Attracted(NamedTuple):
    """The empirical laws, after one more sample that went to state 0."""

    sample_weight: Floats  # [pairs]


@make_learner.register
def build(algorithm: SCALPlus, task: Task, layout: Layout) -> EpisodicLearner:
    planner, pairs = new_scopt(algorithm, task), task.available.size
    bonus = Bonus(planner.span, math.log(20 * pairs) - math.log(task.delta))
    learner = assemble(
        algorithm, task, layout, bonus, Attracted(buffer_of(np.ones(pairs))), planner
    )
    learner.models.fitted_visits[:] = -1  # an unvisited pair has a bonus too
    return learner


@implements(renew, Bonus)
def _renew(
    bonus: Bonus, models: PlausibleModels, statistics: Statistics, time: int, rng: Generator
) -> None:
    for pair, visits in enumerate(statistics.visits):
        if visits != models.fitted_visits[pair]:
            models.fitted_visits[pair] = visits
            weight = models.transitions.sample_weight[pair] = 1 / (visits + 1)
            n = max(1, visits)
            width = math.sqrt((bonus.offset + math.log(n)) / n)
            radius = bonus.scale * (width + bonus.span * (width + weight))
            models.reward_radius[pair] = padded_reward_radius(radius)
            if not models.known_rewards:
                models.reward_centre[pair] = statistics.reward_mean[pair]
            if models.optimistic_rewards[pair] > -np.inf:
                reward = models.reward_centre[pair] + models.reward_radius[pair]
                models.optimistic_rewards[pair] = reward


@implements(inner_maximum, Attracted)
def _expectation(laws: Attracted, statistics: Statistics, ranking: Ranking, pair: int) -> float:
    total = ranking.values[ranking.rank[0]]
    for slot in range(statistics.first[pair], statistics.last_seen[pair]):
        total += statistics.samples[statistics.seen[slot]] * ranking.values[ranking.place[slot]]
    return float(total * laws.sample_weight[pair])


@implements(add_maximiser, Attracted)
def _add_law(
    laws: Attracted, statistics: Statistics, ranking: Ranking, pair: int, law: Floats
) -> None:
    law[0] += laws.sample_weight[pair]
    for slot in range(statistics.first[pair], statistics.last_seen[pair]):
        entry = statistics.seen[slot]
        law[statistics.successor[entry]] += statistics.samples[entry] * laws.sample_weight[pair]
