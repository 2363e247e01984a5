"""The loop of UCRL2, which every episodic learner shares (Jaksch, Ortner and Auer 2010, figure 1).

The steps are numbered as in that figure. UCRL3's algorithm 4 is the same loop. A learner supplies
step 4, and may change the planner or the precision of step 5.

The figure takes rewards in [0, 1], so each reward is first scaled to that range.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from math import floor, sqrt
from typing import Generic, TypeVar

import numpy as np

from optimist_core.algorithms.base import Algorithm, Episodic
from optimist_core.arrays import Floats, Integers
from optimist_core.task import Task
from optimist_reference.episode_rules import sum_continues, vm_continues
from optimist_reference.planners.evi import Plan, PlausibleModels, Problem, Sets, evi

Variant = TypeVar("Variant", bound=Episodic)


class Statistics:
    """Steps 2 and 3: the counts and the estimates, kept up to date at every step."""

    def __init__(self, states: int, actions: int) -> None:
        self.counts: Integers = np.zeros((states, actions, states), dtype=np.int64)  # P(s, a, x)
        self.reward_mean: Floats = np.zeros((states, actions))  # r̂ = R/max(1, N)
        self.reward_variance: Floats = np.zeros((states, actions))  # σ̂², with divisor N

    def add(self, state: int, action: int, reward: float, next_state: int) -> None:
        """Count one step. Welford's update keeps the variance of a fixed reward at exactly 0."""
        pair = (state, action)
        self.counts[state, action, next_state] += 1
        n = self.counts[pair].sum()
        deviation = reward - self.reward_mean[pair]
        self.reward_mean[pair] += deviation / n
        self.reward_variance[pair] = (n - 1) / n * (self.reward_variance[pair] + deviation**2 / n)

    @property
    def visits(self) -> Integers:
        """N(s, a)."""
        return np.asarray(self.counts.sum(axis=2))

    @property
    def transitions(self) -> Floats:
        """p̂ = P/max(1, N). Departure: where N = 0 it is uniform and not 0, so that it is a law."""
        visits = self.visits[..., np.newaxis]
        return np.where(visits > 0, self.counts / np.maximum(visits, 1), 1 / len(self.counts))


def episode_continues(v: int, N: int) -> bool:
    """The doubling rule of step 6, for a pair with v visits in this episode and N before it."""
    return v < max(1, N)


class EpisodicLearner(ABC, Generic[Variant, Sets]):
    """Figure 1, one step at a time: `reset`, and then `play` and `update` in turn."""

    def __init__(self, algorithm: Variant, task: Task, rng: np.random.Generator) -> None:
        self.algorithm, self.task, self.rng = algorithm, task, rng

    def reset(self, state: int) -> None:
        """Initialisation: set t = 1, and start the first episode."""
        self.statistics = Statistics(self.task.states, self.task.actions)
        self.time, self.episodes = 1, 0
        self._start_episode()

    def _start_episode(self) -> None:
        """Steps 1 to 5, at t_k = t."""
        self.episodes += 1
        self.episode_start, self.visits_before_episode = self.time, self.statistics.visits
        self.plan = self.solve(self.problem(self.statistics, self.time))

    @abstractmethod
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[Sets]:
        """Step 4: the set M_k of plausible models, for t_k = `time`."""

    def precision(self, time: int) -> float:
        """Step 5 asks for a policy within 1/√t_k of the best gain in M_k."""
        return 1 / sqrt(time)

    def problem(self, statistics: Statistics, time: int) -> Problem[Sets]:
        """What step 5 asks of the planner, for t_k = `time`."""
        task, precision = self.task, self.precision(time)
        models = with_known_rewards(self.confidence_sets(statistics, time), self.algorithm, task)
        tie_tolerance = min(self.algorithm.tie_tolerance, precision / 4)
        return Problem(
            models, statistics, task.available, precision, tie_tolerance, task.rules, time
        )

    def solve(self, problem: Problem[Sets]) -> Plan:
        """Step 5: the policy π̃_k, by extended value iteration."""
        return evi(problem)

    def play(self, state: int) -> int:
        """Step 6: follow π̃_k while the episode continues, and otherwise start the next one."""
        action = self.plan.action(state, self.rng)
        if not self._continues(state, action):
            self._start_episode()
            action = self.plan.action(state, self.rng)
        return action

    def _continues(self, state: int, action: int) -> bool:
        """The figure has the first case, with growth = 1. These are the defaults."""
        before, growth = self.visits_before_episode, self.algorithm.growth
        N = before[state, action]
        v = self.statistics.counts[state, action].sum() - N
        match self.algorithm.episodes:
            case "doubling":
                return episode_continues(v, floor(growth * N))
            case "vm":
                return vm_continues(v, N, growth, self.episode_start)
            case "sum":
                return sum_continues(self.statistics.visits - before, before, growth, self.task)

    def update(self, state: int, action: int, reward: float, next_state: int) -> None:
        """Steps 6(a) and 6(c): obtain the reward and the next state, and set t = t + 1."""
        low, high = self.task.reward_range
        self.observe(state, action, (reward - low) / (high - low), next_state)
        self.time += 1

    def observe(self, state: int, action: int, reward: float, next_state: int) -> None:
        """Step 6(b): count the visit."""
        self.statistics.add(state, action, reward, next_state)


def with_known_rewards(
    models: PlausibleModels[Sets], algorithm: Algorithm, task: Task
) -> PlausibleModels[Sets]:
    """Shrink each reward interval to the true mean, if that is known. A bonus stays as it is."""
    if task.mean_rewards is None:
        return models
    low, high = task.reward_range
    means = (task.mean_rewards - low) / (high - low)
    radius = np.zeros_like(means) if algorithm.has_sets else models.reward_radius
    return replace(models, reward_centre=means, reward_radius=radius)
