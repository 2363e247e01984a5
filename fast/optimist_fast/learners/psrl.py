"""PSRL. A law drawn from a Dirichlet posterior is dense, so this learner alone is."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from optimist_core.algorithms.posterior import PSRL
from optimist_core.arrays import Floats
from optimist_core.task import Task
from optimist_fast.arrays import buffer, signed
from optimist_fast.compiling import implements, inlined, summing
from optimist_fast.episodic import EpisodicLearner, assemble, renew
from optimist_fast.learners import make_learner
from optimist_fast.planners.evi import Plan, score_pairs
from optimist_fast.sets.plausible import PlausibleModels, add_maximiser
from optimist_fast.sets.ranking import Ranking
from optimist_fast.statistics import Layout, Statistics


class Posterior(NamedTuple):
    """Serves as the variant, the sets and the planner."""

    law: Floats  # [pairs, S], the latest draw
    scale: float = 1.0


@make_learner.register
def build(algorithm: PSRL, task: Task, layout: Layout) -> EpisodicLearner:
    posterior = Posterior(buffer((task.available.size, task.states)))
    learner = assemble(algorithm, task, layout, posterior, posterior, posterior, precision_power=1)
    learner.models.reward_radius[:] = 0
    return learner


@implements(renew, Posterior)
def _draw_model(
    posterior: Posterior, models: PlausibleModels, statistics: Statistics, time: int, rng: Generator
) -> None:
    weight = 1 / (posterior.scale * posterior.scale)  # of one sample
    for pair, law in enumerate(posterior.law):
        if models.optimistic_rewards[pair] == -np.inf:
            continue
        n, mean = weight * statistics.visits[pair], statistics.reward_mean[pair]
        successes = rng.standard_gamma(1 + n * mean)
        reward = successes / (successes + rng.standard_gamma(1 + n * (1 - mean)))
        if not models.known_rewards:
            models.reward_centre[pair] = models.optimistic_rewards[pair] = reward
        _draw_law(law, statistics, pair, weight, rng)


@inlined
def _draw_law(
    law: Floats, statistics: Statistics, pair: int, weight: float, rng: Generator
) -> None:
    begin, total = 0, 0.0
    for entry in range(signed(statistics.first[pair]), signed(statistics.first[pair + 1])):
        seen = signed(statistics.successor[entry])
        _draw_unseen(law, begin, seen, rng)
        law[seen] = rng.standard_gamma(1.0 + weight * statistics.samples[entry])
        begin = seen + 1
    _draw_unseen(law, begin, len(law), rng)
    for share in law:
        total += share
    for state in range(len(law)):
        law[state] *= 1 / total


@inlined
def _draw_unseen(law: Floats, begin: int, end: int, rng: Generator) -> None:
    """The gamma law of shape 1. numba's `standard_exponential` compares a string at each call."""
    for state in range(begin, end):
        law[np.uint64(state)] = rng.exponential(1.0)


@implements(score_pairs, Posterior)
def _score_pairs(
    posterior: Posterior, models: PlausibleModels, statistics: Statistics, plan: Plan, afresh: bool
) -> None:
    _multiply(posterior.law, plan.values, models.optimistic_rewards, plan.scores)


@implements(add_maximiser, Posterior)
def _add_law(
    posterior: Posterior, statistics: Statistics, ranking: Ranking, pair: int, law: Floats
) -> None:
    for state in range(len(law)):
        law[state] += posterior.law[pair, state]


@summing
def _multiply(matrix: Floats, vector: Floats, offset: Floats, product: Floats) -> None:
    for row in range(len(product)):
        total = 0.0
        for column in range(len(vector)):
            total += matrix[row, column] * vector[column]
        product[row] = offset[row] + total
