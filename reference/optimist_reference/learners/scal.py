"""SCAL (Fruit, Pirotta, Lazaric and Ortner 2018): empirical Bernstein intervals and ScOpt.

The radii follow the authors' code (RonanFR/UCRL, `beta_r` and `beta_p` in UCRL/Ucrl.py), and were
not checked against the paper. Departure: that code sets δ = 1/√t, and divides the variance of the
rewards by max(1, N − 1) where we divide by N.
"""

import numpy as np

from optimist_core.algorithms.span_bounded import SCAL
from optimist_core.arrays import Floats, Integers
from optimist_core.task import Task
from optimist_reference.learners import make_learner
from optimist_reference.loop import Statistics
from optimist_reference.planners.evi import WHOLE_RANGE, PlausibleModels
from optimist_reference.sets.box import Boxes
from optimist_reference.span_bounded import SpanBoundedLearner


def radius(variance: Floats, n: Integers, b: float) -> Floats:
    """√(14·variance·b / max(1, n)) + 49·b / (3·max(1, n − 1)), where b = log(2SAt/δ)."""
    return np.asarray(
        np.sqrt(14 * variance * b / np.maximum(1, n)) + 49 * b / (3 * np.maximum(1, n - 1))
    )


def bernstein_boxes(
    statistics: Statistics, time: int, task: Task, factor: float
) -> PlausibleModels[Boxes]:
    """An interval for each reward and for each entry of each law. The paper has factor = 1."""
    b = np.log(2 * task.states * task.actions * time / task.delta)
    n, estimate = statistics.visits, statistics.transitions
    scale = np.where(n > 0, factor, 1)
    reward_radius = scale * radius(statistics.reward_variance, n, b)
    reward_radius[n == 0] = WHOLE_RANGE
    width = scale[..., np.newaxis] * radius(estimate * (1 - estimate), n[..., np.newaxis], b)
    boxes = Boxes(np.clip(estimate - width, 0, 1), np.clip(estimate + width, 0, 1))
    return PlausibleModels(statistics.reward_mean, reward_radius, boxes)


@make_learner.register(SCAL)
class SCALLearner(SpanBoundedLearner[SCAL, Boxes]):
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[Boxes]:
        """The boxes above, with t = t_k."""
        return bernstein_boxes(statistics, time, self.task, self.algorithm.scale)
