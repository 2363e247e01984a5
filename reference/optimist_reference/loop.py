"""The loop that every optimistic learner shares (Jaksch, Ortner and Auer 2010, figure 1)."""

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from optimist_core.algorithms.base import Episodic
from optimist_core.arrays import Floats
from optimist_core.task import Task
from optimist_reference.planners.evi import Plan, Problem, evi
from optimist_reference.sets.plausible import PlausibleModels, Sets
from optimist_reference.statistics import Statistics

Variant = TypeVar("Variant", bound=Episodic)


class EpisodicLearner(ABC, Generic[Variant, Sets]):
    """A variant supplies its confidence sets, and may change the planner or its precision."""

    def __init__(self, algorithm: Variant, task: Task, rng: np.random.Generator) -> None:
        self.algorithm = algorithm
        self.task = task
        self.rng = rng

    @abstractmethod
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[Sets]: ...

    def precision(self, time: int) -> float:
        return 1 / math.sqrt(time)

    def solve(self, problem: Problem[Sets]) -> Plan:
        return evi(problem)

    def no_statistics(self) -> Statistics:
        return Statistics(self.task.states, self.task.actions)

    def knowing(self, models: PlausibleModels[Sets], rewards: Floats) -> PlausibleModels[Sets]:
        return replace(models, reward_centre=rewards, reward_radius=np.zeros_like(rewards))

    def reset(self, state: int) -> None:
        self.statistics = self.no_statistics()
        self.time = 1
        self.episodes = 0
        self._start_episode()

    def play(self, state: int) -> int:
        # The doubling rule: plan again rather than play a pair more often than before the episode.
        action = self.plan.action(state, self.rng)
        before = self.visits_before_episode[state, action]
        within = self.statistics.counts[state, action].sum() - before
        if within >= max(1, math.floor(self.algorithm.growth * before)):
            self._start_episode()
            action = self.plan.action(state, self.rng)
        return action

    def update(self, state: int, action: int, reward: float, next_state: int) -> None:
        low, high = self.task.reward_range
        self.statistics.add(state, action, (reward - low) / (high - low), next_state)
        self.time += 1

    def problem(self, statistics: Statistics, time: int) -> Problem[Sets]:
        """The planning problem of an episode that starts at `time`, counted from 1."""
        task, models = self.task, self.confidence_sets(statistics, time)
        if task.mean_rewards is not None:
            low, high = task.reward_range
            models = self.knowing(models, (task.mean_rewards - low) / (high - low))
        precision = self.precision(time)
        tie_tolerance = min(self.algorithm.tie_tolerance, precision / 4)
        return Problem(models, statistics, task.available, precision, tie_tolerance, task.rules)

    def _start_episode(self) -> None:
        self.visits_before_episode = self.statistics.visits
        self.plan = self.solve(self.problem(self.statistics, self.time))
        self.episodes += 1
