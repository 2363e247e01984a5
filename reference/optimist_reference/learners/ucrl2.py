"""UCRL2 (Jaksch, Ortner and Auer 2010): step 4 of their figure 1.

The other steps are in `loop`, the inner maximum in `sets.l1`, and the planner in `planners.evi`.
Each choice of radii gives (reward radius, L1 radius) for a pair with n ≥ 1 visits before time t,
in a model with S states and A actions.
"""

from collections.abc import Callable
from math import log, sqrt

import numpy as np

from optimist_core.algorithms.ucrl import UCRL2
from optimist_reference.learners import make_learner
from optimist_reference.loop import EpisodicLearner, Statistics
from optimist_reference.planners.evi import WHOLE_RANGE, PlausibleModels
from optimist_reference.sets.l1 import WHOLE_SIMPLEX, L1Balls


def jaksch(n: int, t: int, S: int, A: int, delta: float) -> tuple[float, float]:
    """Equations 3 and 4, as restated in section 2 of Bourel, Maillard and Talebi (2020)."""
    return (
        sqrt(7 * log(2 * S * A * t / delta) / (2 * n)),
        sqrt(14 * S * log(2 * A * t / delta) / n),
    )


def tutorial(n: int, t: int, S: int, A: int, delta: float) -> tuple[float, float]:
    """Ortner's 2015 tutorial has 3 and 12 in place of 7/2 and 14."""
    return (
        sqrt(3 * log(2 * S * A * t / delta) / n),
        sqrt(12 * S * log(2 * A * t / delta) / n),
    )


def laplace(n: int, t: int, S: int, A: int, delta: float) -> tuple[float, float]:
    """UCRL2-L (Bourel 2019, section 3.1, equation 6), whose radii hold for all n at once."""
    d = delta / (2 * S * A)  # Departure: equation 5 has δ/(SA), and so covers only with 1 − 2δ.
    proper_subsets = max(1, 2**S - 2)  # with one state the ball is a point, whatever its radius
    return (
        sqrt((1 + 1 / n) * log(2 * sqrt(n + 1) / d) / (2 * n)),
        sqrt(2 * (1 + 1 / n) * (log(proper_subsets) + log(sqrt(n + 1) / d)) / n),
    )


RADII = {"jaksch": jaksch, "tutorial": tutorial, "laplace": laplace}


def balls_around(
    statistics: Statistics, radii: Callable[[int], tuple[float, float]], scale: float
) -> PlausibleModels[L1Balls]:
    """The models with |r − r̂| and ‖q − p̂‖₁ at most `radii(n)`, for each pair with n ≥ 1 visits.

    An unvisited pair allows every reward and every law. The paper puts max(1, N) in its radii,
    which are then that wide. The paper has scale = 1, which is the default.
    """
    visits = statistics.visits
    reward_radius, radius = np.full(visits.shape, WHOLE_RANGE), np.full(visits.shape, WHOLE_SIMPLEX)
    for s, a in np.argwhere(visits):
        reward_radius[s, a], radius[s, a] = np.multiply(scale, radii(int(visits[s, a])))
    balls = L1Balls(statistics.transitions, radius)
    return PlausibleModels(statistics.reward_mean, reward_radius, balls)


@make_learner.register(UCRL2)
class UCRL2Learner(EpisodicLearner[UCRL2, L1Balls]):
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[L1Balls]:
        """Step 4, with t = t_k."""
        S, A, delta = self.task.states, self.task.actions, self.task.delta
        radii = RADII[self.algorithm.radii]
        return balls_around(statistics, lambda n: radii(n, time, S, A, delta), self.algorithm.scale)
