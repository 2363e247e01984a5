"""Coloured UCRL2 (Ortner, Ryabko, Auer and Munos 2012): UCRL2 on samples pooled by colour.

With C colours, each of which reaches at most B coordinates, and n ≥ 1 samples of a pair's colour:

    reward radius  ε + √(7·log(2Ct/δ) / (2n))        L1 radius  ε + √(56·B·log(4Ct/δ) / n)
"""

from math import log, sqrt

import numpy as np

from optimist_core.algorithms.coloured import ColoredUCRL2
from optimist_core.arrays import Flags
from optimist_core.colouring import Colouring
from optimist_reference.learners import make_learner
from optimist_reference.loop import EpisodicLearner
from optimist_reference.sets.l1 import L1Balls, balls_around
from optimist_reference.sets.plausible import PlausibleModels
from optimist_reference.statistics import Statistics


class PooledStatistics(Statistics):
    """A sample counts for every pair of its colour, with the next state translated.

    The doubling rule reads these counts too, so it counts colours.
    """

    def __init__(self, colouring: Colouring, available: Flags) -> None:
        super().__init__(*available.shape)
        self.colouring, self.available = colouring, available

    def add(self, state: int, action: int, reward: float, next_state: int) -> None:
        colours, bijection = self.colouring.colours, self.colouring.bijection
        coordinate = bijection(state, action).index(next_state)
        for s, a in np.argwhere((colours == colours[state, action]) & self.available):
            super().add(s, a, reward, bijection(s, a)[coordinate])


@make_learner.register(ColoredUCRL2)
class ColoredUCRL2Learner(EpisodicLearner[ColoredUCRL2, L1Balls]):
    def no_statistics(self) -> Statistics:
        return PooledStatistics(self.task.colouring_or_trivial, self.task.available)

    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[L1Balls]:
        colouring = self.task.colouring_or_trivial
        C, B = len(np.unique(colouring.colours[self.task.available])), colouring.support
        epsilon, delta = self.algorithm.epsilon, self.task.delta
        return balls_around(
            statistics,
            lambda n: (
                epsilon + sqrt(7 * log(2 * C * time / delta) / (2 * n)),
                epsilon + sqrt(56 * B * log(4 * C * time / delta) / n),
            ),
        )
