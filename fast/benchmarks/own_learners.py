"""Learners written as a user would write them, and what a step of each costs."""

from typing import Any

import numba
import numpy as np
from numba.experimental import jitclass

import optimist

from . import Table
from .clock import draw, seconds

MODELS = (
    "riverswim:states=10,variant=bourel",
    "garnet:states=12,actions=3,seed=5,noise=bernoulli",
    "four-room",
)


class L1Planner:
    """UCRL2 with narrower radii, planned by `optimist.evi`."""

    def plan(self, statistics: Any) -> optimist.Plan:
        width = np.sqrt(np.log(20 * statistics.time) / np.maximum(1, statistics.visits))
        sets = optimist.L1Balls(statistics.counts, 2 * width)
        rewards = np.minimum(1, statistics.reward_mean + width)
        return optimist.evi(rewards, sets, statistics.time**-0.5, visits=statistics.visits)


class DifferentialQ:
    """Q-learning for the average reward, with ε-greedy actions from the run's generator."""

    def __init__(self, states: int, actions: int, rng: np.random.Generator) -> None:
        self.q, self.gain, self.rng = np.zeros((states, actions)), 0.0, rng

    def reset(self, state: int) -> None:
        pass

    def play(self, state: int) -> int:
        if self.rng.random() < 0.05:
            return int(self.rng.random() * self.q.shape[1])
        return int(np.argmax(self.q[state]))

    def update(self, state: int, action: int, reward: float, next_state: int) -> None:
        error = reward - self.gain + self.q[next_state].max() - self.q[state, action]
        self.q[state, action] += 0.05 * error
        self.gain += 0.005 * error


class OptimisticQ:
    """Discounted Q-learning from optimistic values, with a step size that shrinks."""

    def __init__(self, states: int, actions: int) -> None:
        self.q, self.visits = np.full((states, actions), 100.0), np.zeros((states, actions))

    def reset(self, state: int) -> None:
        pass

    def play(self, state: int) -> int:
        return int(np.argmax(self.q[state]))

    def update(self, state: int, action: int, reward: float, next_state: int) -> None:
        self.visits[state, action] += 1
        error = reward + 0.99 * self.q[next_state].max() - self.q[state, action]
        self.q[state, action] += error * 101 / (100 + self.visits[state, action])


class Idle:
    """It does nothing, so that its time is that of the harness."""

    def reset(self, state: int) -> None:
        pass

    def play(self, state: int) -> int:
        return 1

    def update(self, state: int, action: int, reward: float, next_state: int) -> None:
        pass


def own() -> Table:
    """Draws per step of a user's learners, for one run. Compiling is not counted."""
    table, generator = numba.float64[:, ::1], numba.typeof(np.random.default_rng())
    differential = jitclass(DifferentialQ, {"q": table, "gain": numba.float64, "rng": generator})
    optimistic = jitclass(OptimisticQ, {"q": table, "visits": table})
    yield "learner", "T", *MODELS
    for name, learner, horizon in (
        ("plan, with optimist.evi", L1Planner, "3e7"),
        ("jitclass, optimistic Q-learning", optimistic, "1e7"),
        ("jitclass, ε-greedy Q-learning", differential, "1e7"),
        ("plain Python, doing nothing", Idle, "1e6"),
    ):
        yield name, f"{horizon} steps", *(_draws(learner, m, int(float(horizon))) for m in MODELS)


def _draws(learner: Any, model: str, horizon: int) -> float:
    optimist.run(learner, model, horizon=1, runs=1)
    return seconds(lambda: optimist.run(learner, model, horizon, runs=1), 2) / horizon / draw()
