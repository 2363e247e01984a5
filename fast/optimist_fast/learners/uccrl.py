"""UCCRL: L1 balls on the cells of [0, 1], widened by the aggregation error, and ScOpt."""

import math

from optimist_core.algorithms.span_bounded import UCCRL
from optimist_core.task import Task
from optimist_fast.episodic import EpisodicLearner, assemble
from optimist_fast.learners import make_learner
from optimist_fast.planners.scopt import new_scopt
from optimist_fast.sets.l1 import whole_balls
from optimist_fast.sets.radii import Radii
from optimist_fast.statistics import Layout


@make_learner.register
def build(algorithm: UCCRL, task: Task, layout: Layout) -> EpisodicLearner:
    cells, (constant, exponent) = task.states, task.holder
    offset = math.log(2 * task.actions) - math.log(task.delta)
    slack = constant * (1 / cells) ** exponent
    radii = Radii(True, 3.5, offset + math.log(cells), 56.0 * cells, offset, slack)
    return assemble(algorithm, task, layout, radii, whole_balls(layout), new_scopt(algorithm, task))
