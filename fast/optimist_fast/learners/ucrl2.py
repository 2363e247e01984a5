"""UCRL2: L1 balls and reward intervals, with the radii of `sets.radii`, planned by EVI."""

import math

from optimist_core.algorithms.ucrl import UCRL2
from optimist_core.task import Task
from optimist_fast.episodic import EpisodicLearner, assemble
from optimist_fast.learners import make_learner
from optimist_fast.planners.evi import Evi
from optimist_fast.sets.l1 import whole_balls
from optimist_fast.sets.radii import Radii
from optimist_fast.statistics import Layout


@make_learner.register
def build(algorithm: UCRL2, task: Task, layout: Layout) -> EpisodicLearner:
    states = task.states
    per_pair = math.log(2 * task.available.size) - math.log(task.delta)
    if algorithm.radii == "laplace":
        subsets = states * math.log(2) + math.log1p(-(2.0 ** (1 - states))) if states > 1 else 0.0
        radii = Radii(False, 0.5, per_pair + math.log(2), 2.0, per_pair + subsets)
    else:
        weight = 3.5 if algorithm.radii == "jaksch" else 3.0
        radii = Radii(True, weight, per_pair, 4 * weight * states, per_pair - math.log(states))
    return assemble(algorithm, task, layout, radii, whole_balls(layout), Evi())
