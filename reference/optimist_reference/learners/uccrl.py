"""UCCRL (Ortner and Ryabko 2012). Its states are the cells of [0, 1].

With S cells, the aggregation error ε = L·S^(−α), and n ≥ 1 samples of a cell and an action:

    reward radius  ε + √(7·log(2SAt/δ) / (2n))        L1 radius  ε + √(56·S·log(2At/δ) / n)

The constants were not checked against the paper. Departure: planning by ScOpt is our choice.
"""

from math import log, sqrt

from optimist_core.algorithms.span_bounded import UCCRL
from optimist_reference.learners import make_learner
from optimist_reference.learners.ucrl2 import balls_around
from optimist_reference.loop import Statistics
from optimist_reference.planners.evi import PlausibleModels
from optimist_reference.sets.l1 import L1Balls
from optimist_reference.span_bounded import SpanBoundedLearner


@make_learner.register(UCCRL)
class UCCRLLearner(SpanBoundedLearner[UCCRL, L1Balls]):
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[L1Balls]:
        """UCRL2's sets, with the radii above."""
        S, A, delta = self.task.states, self.task.actions, self.task.delta
        L, alpha = self.task.holder
        epsilon = L * S**-alpha
        return balls_around(
            statistics,
            lambda n: (
                epsilon + sqrt(7 * log(2 * S * A * time / delta) / (2 * n)),
                epsilon + sqrt(56 * S * log(2 * A * time / delta) / n),
            ),
            self.algorithm.scale,
        )
