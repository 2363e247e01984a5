"""UCRL-bet, this project's own learner. docs/ucrl-bet.md states it under "The algorithm".

Its KL balls need not hold the true law. They hold a law that is as good for optimism, so their
radius does not grow with the number of successors. The functions take pairs with n ≥ 1 visits.
"""

import numpy as np

from optimist_core.algorithms.ucrl_bet import UCRLBet
from optimist_core.arrays import Floats, Integers
from optimist_core.task import Task
from optimist_reference.learners import make_learner
from optimist_reference.loop import EpisodicLearner, Statistics
from optimist_reference.planners.evi import WHOLE_RANGE, PlausibleModels
from optimist_reference.sets.kl import WHOLE_SIMPLEX, KLBalls
from optimist_reference.sets.scaling import stretched


def kl_radius(counts: Integers, task: Task) -> Floats:
    """ρ under "Transitions", for the counts of one pair in each row."""
    n, S, log_delta = counts.sum(axis=1), task.states, np.log(task.delta)
    M = min(task.available.sum(), S**2)
    by_betting = (np.log(8 * S**2 * np.sqrt(n)) - log_delta) / n
    by_agreement = (np.log(3 * M / 2) - log_delta) / np.maximum(1, n - 1)
    samples_agree = (np.count_nonzero(counts, axis=1) == 1) & (n > 1)
    return np.asarray(np.where(samples_agree, np.minimum(by_betting, by_agreement), by_betting))


def reward_bound(mean: Floats, variance: Floats, n: Integers, task: Task) -> Floats:
    """1 − ℓ under "Reward": ℓ is the best lower bound that a stake gives on the mean of 1 − r."""
    loss, least_loss = 1 - mean, np.zeros(len(mean))
    with np.errstate(all="ignore"):  # a loss of 0 gives NaN, which fmax skips
        # The law on {0, b} with the mean and variance of the losses has mass w on 0.
        b, w = loss + variance / loss, variance / (variance + loss**2)
        for j in range(int(n.max(initial=0)).bit_length()):
            stake = 15 / 16 / 2**j
            level = np.log(6 * task.states * (j + 2) * (j + 3)) - np.log(task.delta)
            exponent = (level / n - w * np.log1p(-stake)) * b / loss  # b/loss is 1/(1 − w)
            bound = stake * b / (np.expm1(exponent) + stake)
            least_loss = np.fmax(least_loss, np.where(2**j <= n, bound, 0))
    return np.asarray(1 - least_loss)


@make_learner.register(UCRLBet)
class UCRLBetLearner(EpisodicLearner[UCRLBet, KLBalls]):
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[KLBalls]:
        """An unvisited pair allows everything."""
        n, seen, scale = statistics.visits, statistics.visits > 0, self.algorithm.scale
        radius, bound = np.full(n.shape, WHOLE_SIMPLEX), np.zeros(n.shape)
        mean, variance = statistics.reward_mean[seen], statistics.reward_variance[seen]
        radius[seen] = scale * kl_radius(statistics.counts[seen], self.task)
        bound[seen] = stretched(reward_bound(mean, variance, n[seen], self.task), mean, scale)
        balls = KLBalls(statistics.transitions, radius)
        # The plausible mean rewards are [0, bound].
        return PlausibleModels(bound / 2, np.where(seen, bound / 2, WHOLE_RANGE), balls)
