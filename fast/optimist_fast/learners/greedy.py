"""Greedy: an index with no bonus."""

from optimist_core.algorithms.bandits import Greedy
from optimist_core.task import Task
from optimist_fast.bandits.leaders import MEAN_ALONE, Leaders, no_leaders
from optimist_fast.learners import make_rule


@make_rule.register
def build(algorithm: Greedy, task: Task) -> Leaders:
    return no_leaders(MEAN_ALONE, task)
