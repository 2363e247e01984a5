"""UCRL-bet. A fit costs one logarithm for the ball and one exponential per stake."""

import math
from typing import NamedTuple

import numpy as np

from optimist_core.algorithms.ucrl_bet import UCRLBet
from optimist_core.task import Task
from optimist_fast.compiling import implements, kernel
from optimist_fast.episodic import EpisodicLearner, assemble
from optimist_fast.learners import make_learner
from optimist_fast.planners.evi import Evi
from optimist_fast.sets.kl import KLBalls, set_kl_ball, whole_kl_balls
from optimist_fast.sets.plausible import fit_pair, from_zero, reward_interval
from optimist_fast.statistics import Layout, Statistics

STAKES = np.ldexp(0.9375, -np.arange(63))  # one for each bit that a count can have
LOG_INVERSE_SHARES = np.log(0.5 * np.arange(2, 65) * np.arange(3, 66))
LOSSES = -np.log1p(-STAKES)  # −log(1 − λ) for each stake λ


class Levels(NamedTuple):
    """log(1/d) for each kind of event, where d is the probability that one of them may have."""

    depends_on_time: bool
    betting: float
    agreement: float
    reward: float
    scale: float = 1.0


@make_learner.register
def build(algorithm: UCRLBet, task: Task, layout: Layout) -> EpisodicLearner:
    states, pairs = task.states, int(np.count_nonzero(task.available))
    betting, agreement, reward = (
        math.log(parts) - math.log(task.delta)
        for parts in (4 * states * states, 1.5 * min(pairs, states * states), 12 * states)
    )
    levels = Levels(False, betting, agreement, reward)
    return assemble(algorithm, task, layout, levels, whole_kl_balls(layout), Evi())


@implements(fit_pair, Levels)
def _fit_pair(
    levels: Levels, balls: KLBalls, statistics: Statistics, pair: int, time: int
) -> float:
    n = float(statistics.visits[pair])
    radius = (levels.betting + 0.5 * math.log(4 * n)) / n
    if n > 1 and statistics.last_seen[pair] - statistics.first[pair] == 1:
        radius = min(radius, levels.agreement / (n - 1))
    set_kl_ball(balls, statistics, pair, levels.scale * radius)
    gap = 1 - statistics.reward_mean[pair]
    least = _least_gap(gap, statistics.reward_variance[pair], n, levels.reward)
    return float(levels.scale * (gap - least))


@kernel
def _least_gap(gap: float, variance: float, n: float, level: float) -> float:
    """How far below 1 the mean reward must be, if the empirical mean is `gap` below it."""
    if gap <= 0:
        return 0.0
    odds, least = variance / (gap * gap), 0.0
    per_sample = (1 + odds) / n
    for j in range(len(STAKES)):
        if 1 << j > n:
            break
        exponent = (level + LOG_INVERSE_SHARES[j]) * per_sample + odds * LOSSES[j]
        if exponent < 700:  # beyond it the bound is below 1e-300
            least = max(least, STAKES[j] / (math.expm1(exponent) + STAKES[j]))
    return float(gap * (1 + odds) * least)


@implements(reward_interval, Levels)
def _reward_interval(levels: Levels, mean: float, radius: float) -> tuple[float, float]:
    return from_zero(mean + radius)
