"""Thompson sampling. Every arm draws from its posterior at every step."""

from typing import NamedTuple

from numpy.random import Generator

from optimist_core.algorithms.bandits import Thompson
from optimist_core.arrays import Floats
from optimist_core.task import Task
from optimist_fast.arrays import buffer
from optimist_fast.bandits.turns import Arms, Turn, choose, stays
from optimist_fast.compiling import implements
from optimist_fast.learners import make_rule


class Posteriors(NamedTuple):
    successes: Floats


@make_rule.register
def build(algorithm: Thompson, task: Task) -> Posteriors:
    return Posteriors(buffer(int(task.available.sum())))


@implements(choose, Posteriors)
def _choose(rule: Posteriors, arms: Arms, previous: int, time: int, rng: Generator) -> Turn:
    chosen, best = 0, -1.0
    for arm, successes in enumerate(rule.successes):
        sample = rng.beta(successes + 1, arms.pulls[arm] - successes + 1)
        if sample > best:
            chosen, best = arm, sample
    return Turn(chosen, time, 0.0, 0.0)


@implements(stays, Posteriors)
def _stays(
    rule: Posteriors, turn: Turn, reward: float, total: float, pulls: float, rng: Generator
) -> bool:
    rule.successes[turn.arm] += reward >= 1 or (reward > 0 and rng.random() < reward)
    return False
