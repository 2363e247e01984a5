"""KL-UCRL (Filippi, Cappé and Garivier 2010): KL balls around the empirical laws.

A pair with n ≥ 1 visits has |r − r̂| ≤ C_R/√n and KL(p̂‖q) ≤ C_P/n. The constants are those of the
`statisticalrl-learners` package, and were not checked against the paper (docs/kl-ucrl.md).
"""

from math import e, log, sqrt

import numpy as np

from optimist_core.algorithms.kl_ucrl import KLUCRL
from optimist_reference.learners import make_learner
from optimist_reference.loop import EpisodicLearner, Statistics
from optimist_reference.planners.evi import WHOLE_RANGE, PlausibleModels
from optimist_reference.sets.kl import WHOLE_SIMPLEX, KLBalls


def constants(S: int, A: int, horizon: int, delta: float) -> tuple[float, float]:
    """C_R and C_P. Departure: T is the horizon, and at least 6, where the package has the time."""
    log_T = log(max(horizon, 6))
    B = log(2 * e * S**2 * A * log_T) - log(delta)
    return (
        sqrt((log(4 * S * A * log_T) - log(delta)) / 1.99),
        S * (B + log(B + 1 / log_T) * (1 + 1 / (B + 1 / log_T))),
    )


@make_learner.register(KLUCRL)
class KLUCRLLearner(EpisodicLearner[KLUCRL, KLBalls]):
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[KLBalls]:
        """The sets above. An unvisited pair allows every reward and every law."""
        S, A, scale = self.task.states, self.task.actions, self.algorithm.scale
        C_R, C_P = constants(S, A, self.task.horizon, self.task.delta)
        reward_radius, kl_radius = np.full((S, A), WHOLE_RANGE), np.full((S, A), WHOLE_SIMPLEX)
        for pair, n in np.ndenumerate(statistics.visits):
            if n > 0:
                reward_radius[pair], kl_radius[pair] = scale * C_R / sqrt(n), scale * C_P / n
        balls = KLBalls(statistics.transitions, kl_radius)
        return PlausibleModels(statistics.reward_mean, reward_radius, balls)
