"""SCAL (Fruit, Pirotta, Lazaric and Ortner 2018): empirical Bernstein intervals and ScOpt.

Each reward and each transition entry, with empirical variance v from N samples, has the radius

    √(14·v·b / max(1, N)) + 49·b / (3·max(1, N − 1)),    b = log(2SAt/δ).
"""

import numpy as np

from optimist_core.algorithms.span_bounded import SCAL
from optimist_core.arrays import Floats, Integers
from optimist_reference.learners import make_learner
from optimist_reference.sets.box import Boxes
from optimist_reference.sets.plausible import WHOLE_RANGE, PlausibleModels
from optimist_reference.span_bounded import SpanBoundedLearner
from optimist_reference.statistics import Statistics


def radius(variance: Floats, n: Integers, b: float) -> Floats:
    return np.asarray(
        np.sqrt(14 * variance * b / np.maximum(1, n)) + 49 * b / (3 * np.maximum(1, n - 1))
    )


@make_learner.register(SCAL)
class SCALLearner(SpanBoundedLearner[SCAL, Boxes]):
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[Boxes]:
        b = np.log(2 * self.task.states * self.task.actions * time / self.task.delta)
        n, estimate = statistics.visits, statistics.transitions
        reward_radius = np.where(n > 0, radius(statistics.reward_variance, n, b), WHOLE_RANGE)
        width = radius(estimate * (1 - estimate), n[..., np.newaxis], b)
        boxes = Boxes(np.clip(estimate - width, 0, 1), np.clip(estimate + width, 0, 1))
        return PlausibleModels(statistics.reward_mean, reward_radius, boxes)
