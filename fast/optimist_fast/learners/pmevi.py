"""PMEVI-DT: another learner, with PMEVI as its planner."""

import math

import numpy as np

from optimist_core.algorithms.pmevi import PMEVI
from optimist_core.task import Task
from optimist_fast.arrays import buffer
from optimist_fast.episodic import EpisodicLearner
from optimist_fast.learners import make_learner
from optimist_fast.planners.pmevi import LEAST_GAIN, Pmevi
from optimist_fast.simulation.commutes import no_commutes
from optimist_fast.statistics import Layout


@make_learner.register
def build(algorithm: PMEVI, task: Task, layout: Layout) -> EpisodicLearner:
    states, pairs, cap = task.states, task.available.size, task.horizon ** (1 / 5)
    deviation = 2 * math.sqrt(2 * task.horizon * (math.log(2) - math.log(task.delta)))
    planner = Pmevi(
        cap,
        1 + deviation + cap * (4 + deviation),
        math.log(pairs) + math.log(task.horizon) - math.log(task.delta),
        float(algorithm.scale),
        no_commutes(states),
        np.full((states, states), np.inf),
        buffer((states, states)),
        buffer(states, np.bool_),
        buffer(pairs),
        buffer(states),
        buffer(states),
        buffer(3),
    )
    for pair, bound in algorithm.prior_bounds(states, task.reward_range, task.horizon).items():
        planner.prior[pair] = bound
    planner.state[LEAST_GAIN] = 1
    plain = make_learner(algorithm.plain, task, layout)
    return plain._replace(planner=planner, precision_power=0.5)
