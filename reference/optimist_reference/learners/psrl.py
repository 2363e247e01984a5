"""PSRL: at each episode, draw one model from the posterior and solve it to within 1/t.

The priors are Dirichlet(1, …, 1) for each law and Beta(1, 1) for each mean reward. A reward r in
[0, 1] counts as r successes and 1 − r failures.
"""

import numpy as np

from optimist_core.algorithms.posterior import PSRL
from optimist_core.arrays import Floats
from optimist_reference.learners import make_learner
from optimist_reference.loop import EpisodicLearner
from optimist_reference.sets.plausible import PlausibleModels
from optimist_reference.sets.point import Points
from optimist_reference.statistics import Statistics


@make_learner.register(PSRL)
class PSRLLearner(EpisodicLearner[PSRL, Points]):
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[Points]:
        rewards, law = np.zeros(self.task.available.shape), np.zeros(statistics.counts.shape)
        for s, a in np.argwhere(self.task.available):
            n, mean = statistics.counts[s, a].sum(), statistics.reward_mean[s, a]
            rewards[s, a] = self._dirichlet(1 + n * np.array([mean, 1 - mean]))[0]
            law[s, a] = self._dirichlet(1.0 + statistics.counts[s, a])
        return PlausibleModels(rewards, np.zeros_like(rewards), Points(law))

    def precision(self, time: int) -> float:
        return 1 / time

    def _dirichlet(self, shapes: Floats) -> Floats:
        weights = self.rng.standard_gamma(shapes)
        return np.asarray(weights / weights.sum())
