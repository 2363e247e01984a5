"""Optimistic Q-learning. Each state's greedy action is kept, so that acting is one look-up."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from optimist_core.algorithms.optimistic_q import OptimisticQ
from optimist_core.arrays import Floats
from optimist_core.task import Task
from optimist_fast.arrays import Indices, buffer, buffer_of, signed
from optimist_fast.compiling import implements
from optimist_fast.learners import make_stepper
from optimist_fast.simulation.sampling import OutcomeTable
from optimist_fast.stepwise import act, learn


class ActionValues(NamedTuple):
    visits: Floats  # [pairs]
    latest: Floats  # [pairs], Q
    least: Floats  # [pairs], Q̂
    value: Floats  # [S], V̂
    greedy: Indices  # [S]
    unit_reward: Floats  # of each outcome
    actions: int
    discount: float
    memory: float  # H
    first_bonus: float


def _constants(algorithm: OptimisticQ, task: Task) -> tuple[float, float, float, float]:
    """The starting value, the discount, H, and the bonus's factor."""
    if algorithm.span is None:
        discount = float(algorithm.discount)
        memory = discount / (1 - discount)
        return 2 * memory + 1, discount, memory, algorithm.bonus
    span = algorithm.span / (task.reward_range[1] - task.reward_range[0])
    per_pair = task.horizon / np.count_nonzero(task.available)
    confidence = math.log(2 * task.horizon / task.delta)
    longest = math.cbrt(per_pair / (confidence + math.log(2)))
    memory = max(2.0, min(math.sqrt(span * per_pair), longest))
    return memory, 1 - 1 / memory, memory, 4 * span * math.sqrt(confidence)


@make_stepper.register
def build(
    algorithm: OptimisticQ, task: Task, outcomes: OutcomeTable, rng: Generator
) -> ActionValues:
    start, discount, memory, factor = _constants(algorithm, task)
    values = np.where(task.available.ravel(), start, -np.inf)
    return ActionValues(
        buffer(len(values)),
        buffer_of(values),
        buffer_of(values),
        buffer_of(np.full(task.states, start)),
        buffer_of(task.available.argmax(axis=1), np.uint32),
        outcomes.unit_reward,
        task.actions,
        discount,
        memory,
        factor * math.sqrt(memory),
    )


@implements(act, ActionValues)
def _act(q: ActionValues, state: int) -> int:
    return signed(q.greedy[np.uint64(state)])


@implements(learn, ActionValues)
def _learn(
    q: ActionValues, state: int, action: int, reward: float, next_state: int, outcome: int
) -> None:
    first = state * q.actions
    pair: Any = np.uint64(first + action)
    n = q.visits[pair] = q.visits[pair] + 1
    future = q.discount * q.value[np.uint64(next_state)]
    target = q.unit_reward[outcome] + q.first_bonus / math.sqrt(n) + future
    rate = (q.memory + 1) / (q.memory + n)
    latest = q.latest[pair] = (1 - rate) * q.latest[pair] + rate * target
    if latest < q.least[pair]:
        q.least[pair] = latest
        best, greedy = -np.inf, 0
        for other in range(q.actions):
            least = q.least[np.uint64(first + other)]
            if least > best:
                best, greedy = least, other
        q.value[np.uint64(state)], q.greedy[np.uint64(state)] = best, greedy
