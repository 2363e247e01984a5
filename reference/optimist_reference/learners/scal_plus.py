"""SCAL+ (Qian, Fruit, Pirotta and Lazaric 2019): ScOpt in one model, with a bonus on the rewards.

    p⁺(x) = (N·p̂(x) + [x = 0]) / (N + 1)
    bonus = (c + 1)·√(log(20·SA·N⁺/δ) / N⁺) + c/(N + 1),    N⁺ = max(1, N)

Both follow the authors' code (RonanFR/UCRL at c8e5318, rlexplorer/scal.py), and were not checked
against the paper. The bonus stands in for the uncertainty of the transitions too, so r̂ + bonus is
not clipped at 1. Departure: that code clips it at 3(c + 1), and with known rewards drops their
share of the bonus. We keep the whole bonus.
"""

import numpy as np

from optimist_core.algorithms.span_bounded import SCALPlus
from optimist_reference.learners import make_learner
from optimist_reference.loop import Statistics
from optimist_reference.planners.evi import PlausibleModels
from optimist_reference.sets.point import Points
from optimist_reference.span_bounded import SpanBoundedLearner


@make_learner.register(SCALPlus)
class SCALPlusLearner(SpanBoundedLearner[SCALPlus, Points]):
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[Points]:
        """The one model, with the bonus in the place of a reward radius."""
        S, A, c = self.task.states, self.task.actions, self.span
        n, n_plus = statistics.visits, np.maximum(1, statistics.visits)
        law = (statistics.counts + (np.arange(S) == 0)) / (n[..., np.newaxis] + 1)
        width = np.sqrt(np.log(20 * S * A * n_plus / self.task.delta) / n_plus)
        bonus = self.algorithm.scale * ((c + 1) * width + c / (n + 1))
        return PlausibleModels(statistics.reward_mean, bonus, Points(law), reward_cap=np.inf)
