"""UCRL2 (Jaksch, Ortner and Auer 2010): L1 balls around the empirical laws.

Each function gives (reward radius, L1 radius) for a pair with n ≥ 1 visits before time t, in a
model with S states and A actions.
"""

from math import log, sqrt

from optimist_core.algorithms.ucrl import UCRL2
from optimist_reference.learners import make_learner
from optimist_reference.loop import EpisodicLearner
from optimist_reference.sets.l1 import L1Balls, balls_around
from optimist_reference.sets.plausible import PlausibleModels
from optimist_reference.statistics import Statistics


def jaksch(n: int, t: int, S: int, A: int, delta: float) -> tuple[float, float]:
    """The radii of the paper, for which its regret bound is proved."""
    return (
        sqrt(7 * log(2 * S * A * t / delta) / (2 * n)),
        sqrt(14 * S * log(2 * A * t / delta) / n),
    )


def tutorial(n: int, t: int, S: int, A: int, delta: float) -> tuple[float, float]:
    """The same form with 3 and 12 in place of 7/2 and 14."""
    return (
        sqrt(3 * log(2 * S * A * t / delta) / n),
        sqrt(12 * S * log(2 * A * t / delta) / n),
    )


def laplace(n: int, t: int, S: int, A: int, delta: float) -> tuple[float, float]:
    """Method-of-mixtures radii, which hold for all n at once. Each of the 2SA sets gets δ/(2SA)."""
    d = delta / (2 * S * A)
    proper_subsets = max(1, 2**S - 2)  # with one state the ball is a point, whatever its radius
    return (
        sqrt((1 + 1 / n) * log(2 * sqrt(n + 1) / d) / (2 * n)),
        sqrt(2 * (1 + 1 / n) * (log(proper_subsets) + log(sqrt(n + 1) / d)) / n),
    )


RADII = {"jaksch": jaksch, "tutorial": tutorial, "laplace": laplace}


@make_learner.register(UCRL2)
class UCRL2Learner(EpisodicLearner[UCRL2, L1Balls]):
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[L1Balls]:
        S, A = self.task.states, self.task.actions
        radii = RADII[self.algorithm.radii]
        return balls_around(statistics, lambda n: radii(n, time, S, A, self.task.delta))
