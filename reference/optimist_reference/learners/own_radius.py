"""An L1 ball, a box or a KL ball with the user's radius, planned by EVI to within 1/√t."""

from typing import Any

import numpy as np

from optimist_core.own_radius import (
    SMALLEST_KL_RADIUS,
    BoxRadius,
    KLRadius,
    OwnRadius,
    evaluate,
)
from optimist_reference.learners import make_learner
from optimist_reference.learners.ucrl2 import laplace
from optimist_reference.loop import EpisodicLearner, Statistics
from optimist_reference.planners.evi import WHOLE_RANGE, PlausibleModels
from optimist_reference.sets import box, kl, l1


@make_learner.register(OwnRadius)
class OwnRadiusLearner(EpisodicLearner[OwnRadius, Any]):
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[Any]:
        """The user's radii, with UCRL2-L's for rewards by default. An unvisited pair allows all."""
        own = self.algorithm.reward_radius
        rest = (time, self.task.states, self.task.actions, self.task.delta)
        reward_radius = np.full(statistics.visits.shape, WHOLE_RANGE)
        for pair, n in np.ndenumerate(statistics.visits):
            if n > 0:
                radius = evaluate(own, n, *rest) if own else laplace(int(n), *rest)[0]
                reward_radius[pair] = self.algorithm.scale * radius
        return PlausibleModels(statistics.reward_mean, reward_radius, self._laws(statistics, rest))

    def _laws(self, statistics: Statistics, rest: tuple[float, ...]) -> Any:
        function, p, visits = self.algorithm.radius, statistics.transitions, statistics.visits
        if isinstance(self.algorithm, BoxRadius):
            width = np.ones(p.shape)
            for s, a in np.argwhere(visits):
                width[s, a] = [evaluate(function, entry, visits[s, a], *rest) for entry in p[s, a]]
                width[s, a] *= self.algorithm.scale
            return box.Boxes(np.maximum(0, p - width), np.minimum(1, p + width))
        radius = np.full(visits.shape, np.inf)
        for s, a in np.argwhere(visits):
            radius[s, a] = self.algorithm.scale * evaluate(function, visits[s, a], *rest)
        if isinstance(self.algorithm, KLRadius):
            return kl.KLBalls(p, np.maximum(radius, SMALLEST_KL_RADIUS))
        return l1.L1Balls(p, np.minimum(radius, l1.WHOLE_SIMPLEX))
