"""An episodic learner: statistics, plausible models and a planner."""

from dataclasses import replace
from typing import Any, NamedTuple

from numpy.random import Generator

from optimist_core.algorithms.base import Episodic
from optimist_core.arrays import Floats
from optimist_core.task import Task
from optimist_fast.compiling import generic, inlined
from optimist_fast.planners.evi import PLANS, Plan, at_time, no_plan, solve
from optimist_fast.sets.plausible import PlausibleModels, all_models, fit
from optimist_fast.simulation.episode_rules import EpisodeRule, episode_rule
from optimist_fast.statistics import Layout, Statistics, no_statistics


class EpisodicLearner(NamedTuple):
    statistics: Statistics
    models: PlausibleModels
    planner: Any
    plan: Plan
    mixing_chance: Floats | None  # [S], if the policy is randomised
    rule: EpisodeRule
    precision_power: float  # an episode that starts at time t plans to within 1/t^power


def assemble(
    algorithm: Episodic,
    task: Task,
    layout: Layout,
    variant: Any,
    transitions: Any,
    planner: Any,
    precision_power: float = 0.5,
) -> EpisodicLearner:
    """Join an algorithm's constants (`variant`), its transition sets and its planner.

    The variant's field `scale` is filled in here. Its `fit_pair` or `renew` must apply it.
    """
    task = replace(task, rules=algorithm.planning_rules(task.rules))
    mixing_chance = getattr(planner, "mixing_chance", None)
    columns = task.states * (1 if mixing_chance is None else 2)
    return EpisodicLearner(
        no_statistics(layout),
        all_models(task, variant._replace(scale=float(algorithm.scale)), transitions),
        planner,
        no_plan(task, len(layout.successor), columns, algorithm.tie_tolerance),
        mixing_chance,
        episode_rule(algorithm),
        float(precision_power),
    )


@generic
def renew(
    variant: Any, models: PlausibleModels, statistics: Statistics, time: int, rng: Generator
) -> None:
    """Make the models to plan in: by default, fit the confidence sets to the statistics."""
    fit(models, statistics, time)


@inlined
def replan(learner: EpisodicLearner, time: int, rng: Generator) -> None:
    """Plan for an episode that starts at `time`, counted from 1."""
    renew(learner.models.variant, learner.models, learner.statistics, time, rng)
    precision = float(time) ** -learner.precision_power
    planner = at_time(learner.planner, time)
    solve(planner, learner.models, learner.statistics, learner.plan, precision)
    learner.plan.tally[PLANS] += 1
