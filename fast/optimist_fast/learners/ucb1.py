"""UCB1: the index mean + √(2·log(t − 1)/n) at step t."""

from optimist_core.algorithms.bandits import UCB1
from optimist_core.task import Task
from optimist_fast.bandits.leaders import Hoeffding, Leaders, no_leaders
from optimist_fast.learners import make_rule


@make_rule.register
def build(algorithm: UCB1, task: Task) -> Leaders:
    return no_leaders(Hoeffding(weight=2.0, lag=1), task)
