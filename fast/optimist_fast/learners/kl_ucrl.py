"""KL-UCRL. The constants are fixed by the horizon, so a set changes only with its samples."""

import math
from typing import NamedTuple

from optimist_core.algorithms.kl_ucrl import KLUCRL
from optimist_core.task import Task
from optimist_fast.compiling import implements
from optimist_fast.episodic import EpisodicLearner, assemble
from optimist_fast.learners import make_learner
from optimist_fast.planners.evi import Evi
from optimist_fast.sets.kl import KLBalls, set_kl_ball, whole_kl_balls
from optimist_fast.sets.plausible import fit_pair
from optimist_fast.statistics import Layout, Statistics


class Constants(NamedTuple):
    depends_on_time: bool
    reward: float  # C_R²
    transition: float  # C_P
    scale: float = 1.0


@make_learner.register
def build(algorithm: KLUCRL, task: Task, layout: Layout) -> EpisodicLearner:
    log_horizon = math.log(max(6, task.horizon))
    per_pair = math.log(2 * task.available.size * log_horizon) - math.log(task.delta)
    per_entry = 1 + per_pair + math.log(task.states)
    shifted = per_entry + 1 / log_horizon
    transition = task.states * (per_entry + math.log(shifted) * (shifted + 1) / shifted)
    constants = Constants(False, (per_pair + math.log(2)) / 1.99, transition)
    return assemble(algorithm, task, layout, constants, whole_kl_balls(layout), Evi())


@implements(fit_pair, Constants)
def _fit_pair(
    constants: Constants, balls: KLBalls, statistics: Statistics, pair: int, time: int
) -> float:
    n = float(statistics.visits[pair])
    set_kl_ball(balls, statistics, pair, constants.scale * constants.transition / n)
    return constants.scale * math.sqrt(constants.reward / n)
