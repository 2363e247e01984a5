"""UCRL-mix, this project's own learner. docs/ucrl-mix.md states it under "The algorithm".

Each available pair has a KL ball for its transitions and an upper bound on its mean reward. Each
of the two fails with probability at most d. The functions take pairs with n ≥ 1 visits, in rows.
"""

import numpy as np
from scipy.special import gammaln

from optimist_core.algorithms.ucrl import UCRLMix
from optimist_core.arrays import Floats, Integers
from optimist_reference.learners import make_learner
from optimist_reference.loop import EpisodicLearner, Statistics
from optimist_reference.planners.evi import WHOLE_RANGE, PlausibleModels
from optimist_reference.sets.kl import WHOLE_SIMPLEX, KLBalls
from optimist_reference.sets.scaling import stretched

STAKES = [(0.8 / 2**j, 8 / (3 * (j + 4) * (j + 5))) for j in range(24)]
"""Each stake λ < 1 with its share of d."""
ALL_IN_SHARE = 1 / 3


def kl_radius(counts: Integers, log_d: float) -> Floats:
    """The radius under "Transitions", from a mixture over supports and the laws on each."""
    n, K, S = counts.sum(axis=1), np.count_nonzero(counts, axis=1), counts.shape[1]
    i = np.arange(1, S)
    choose_set = np.log(K * (K + 1)) + gammaln(S + 1) - gammaln(K + 1) - gammaln(S - K + 1)
    choose_counts = np.log1p(n[:, None] / i).sum(axis=1, where=i < K[:, None])
    # Stirling's bound on the probability of the counts under p̂, free of large cancelling terms.
    log_widths = np.log(2 * np.pi * np.maximum(1, counts)).sum(axis=1, where=counts > 0)
    likelihood = (np.log(2 * np.pi * n) - log_widths) / 2 + 1 / (12 * n)
    return np.asarray((choose_set + choose_counts + likelihood - log_d) / n)


def reward_bound(mean: Floats, variance: Floats, n: Integers, log_d: float) -> Floats:
    """1 − ℓ under "Reward": ℓ is the best lower bound that a stake gives on the mean of 1 − r."""
    loss = 1 - mean
    least_loss = np.where(variance == 0, loss * np.exp((log_d + np.log(ALL_IN_SHARE)) / n), 0)
    with np.errstate(all="ignore"):  # a loss of 0 gives NaN, which fmax skips
        # The law on {0, b} with the mean and variance of the losses has mass w on 0.
        b, w = loss + variance / loss, variance / (variance + loss**2)
        for stake, share in STAKES:
            exponent = -((log_d + np.log(share)) / n + w * np.log1p(-stake)) * b / loss
            least_loss = np.fmax(least_loss, stake * b / (np.expm1(exponent) + stake))
    return np.asarray(1 - least_loss)


@make_learner.register(UCRLMix)
class UCRLMixLearner(EpisodicLearner[UCRLMix, KLBalls]):
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[KLBalls]:
        """Both sets, at the level d = δ/(2·pairs). An unvisited pair allows everything."""
        log_d = np.log(self.task.delta) - np.log(2 * self.task.available.sum())
        n, seen = statistics.visits, statistics.visits > 0
        radius, bound = np.full(n.shape, WHOLE_SIMPLEX), np.zeros(n.shape)
        mean, variance = statistics.reward_mean[seen], statistics.reward_variance[seen]
        scale = self.algorithm.scale
        radius[seen] = scale * kl_radius(statistics.counts[seen], log_d)
        bound[seen] = stretched(reward_bound(mean, variance, n[seen], log_d), mean, scale)
        balls = KLBalls(statistics.transitions, radius)
        # The mean reward lies in [0, bound].
        return PlausibleModels(bound / 2, np.where(seen, bound / 2, WHOLE_RANGE), balls)
