"""Coloured UCRL2: L1 balls and EVI. The layout pools the samples of each colour."""

import math

from optimist_core.algorithms.coloured import ColoredUCRL2
from optimist_core.task import Task
from optimist_fast.episodic import EpisodicLearner, assemble
from optimist_fast.learners import make_learner
from optimist_fast.planners.evi import Evi
from optimist_fast.sets.l1 import whole_balls
from optimist_fast.sets.radii import Radii
from optimist_fast.statistics import Layout


@make_learner.register
def build(algorithm: ColoredUCRL2, task: Task, layout: Layout) -> EpisodicLearner:
    colours = len(set(layout.leader[task.available.ravel()].tolist()))
    offset = math.log(2 * colours) - math.log(task.delta)
    l1_weight = 56.0 * task.colouring_or_trivial.support
    radii = Radii(True, 3.5, offset, l1_weight, offset + math.log(2), float(algorithm.epsilon))
    return assemble(algorithm, task, layout, radii, whole_balls(layout), Evi())
