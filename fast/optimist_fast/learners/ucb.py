"""UCB with a confidence level: the index mean + √(2·log(t/δ)/n)."""

import math

from optimist_core.algorithms.bandits import UCB
from optimist_core.task import Task
from optimist_fast.bandits.leaders import Hoeffding, Leaders, no_leaders
from optimist_fast.learners import make_rule


@make_rule.register
def build(algorithm: UCB, task: Task) -> Leaders:
    return no_leaders(Hoeffding(weight=2.0, offset=-math.log(task.delta)), task)
