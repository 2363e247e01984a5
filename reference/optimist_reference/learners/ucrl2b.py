"""UCRL2B (Fruit, Pirotta and Lazaric 2020): an empirical Bernstein interval for each entry.

It plans to within 1/t, and applies the aperiodicity transform from the first sweep.
docs/ucrl2b.md says where the constants come from.
"""

from dataclasses import replace

import numpy as np

from optimist_core.algorithms.ucrl2b import UCRL2B
from optimist_core.arrays import Floats, Integers
from optimist_reference.learners import make_learner
from optimist_reference.loop import EpisodicLearner
from optimist_reference.planners.evi import Plan, Problem, evi
from optimist_reference.sets.box import Boxes
from optimist_reference.sets.plausible import WHOLE_RANGE, PlausibleModels
from optimist_reference.statistics import Statistics


def bernstein_radius(variance: Floats, n: Integers, S: int, A: int, delta: float) -> Floats:
    """2√(variance·L/n) + 6L/n with L = log(6SAn/δ), for n ≥ 1."""
    L = np.log(6.0 * S * A * n) - np.log(delta)
    return np.asarray(2 * np.sqrt(variance * L / n) + 6 * L / n)


@make_learner.register(UCRL2B)
class UCRL2BLearner(EpisodicLearner[UCRL2B, Boxes]):
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[Boxes]:
        S, A, delta = self.task.states, self.task.actions, self.task.delta
        n, p = np.maximum(1, statistics.visits), statistics.transitions
        reward_radius = bernstein_radius(statistics.reward_variance, n, S, A, delta)
        reward_radius[statistics.visits == 0] = WHOLE_RANGE
        radius = bernstein_radius(p * (1 - p), n[..., np.newaxis], S, A, delta)  # above 1 at n = 1
        boxes = Boxes(np.maximum(0, p - radius), np.minimum(1, p + radius))
        return PlausibleModels(statistics.reward_mean, reward_radius, boxes)

    def precision(self, time: int) -> float:
        return 1 / time

    def solve(self, problem: Problem[Boxes]) -> Plan:
        return evi(replace(problem, rules=self.algorithm.planning_rules(problem.rules)))
