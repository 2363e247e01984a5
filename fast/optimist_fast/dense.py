"""The sets and the planner for a caller who has dense tables [S, A, S], and no run."""

import functools
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from optimist_core.algorithms.base import Algorithm
from optimist_core.arrays import Flags, Floats, Integers
from optimist_core.task import Task
from optimist_fast.compiling import entry, inlined
from optimist_fast.episodic import EpisodicLearner
from optimist_fast.learners import make_learner
from optimist_fast.planners.evi import Evi, Plan, iterate, no_plan, score_pairs
from optimist_fast.sets.box import Boxes
from optimist_fast.sets.kl import KLBalls
from optimist_fast.sets.l1 import L1Balls
from optimist_fast.sets.plausible import PlausibleModels, fit
from optimist_fast.statistics import Layout, Statistics, no_statistics

ENTRIES_BEFORE_A_THREAD = 10**8
"""Longer planning moves to a thread, because Ctrl-C cannot reach compiled code."""


class Sets(NamedTuple):
    transitions: Any
    stored: Flags  # [entries], those that the kernels treat as seen


class GivenModels(NamedTuple):
    """All that a sweep reads of `PlausibleModels`."""

    transitions: Any
    optimistic_rewards: Floats


def l1_balls(centre: Floats, radius: Floats) -> Sets:
    return Sets(L1Balls(centre.flatten(), radius.flatten()), centre.ravel() > 0)


def kl_balls(centre: Floats, radius: Floats) -> Sets:
    movable = -np.expm1(-radius.ravel())
    balls = KLBalls(centre.flatten(), radius.flatten(), movable, np.zeros(radius.size))
    return Sets(balls, centre.ravel() > 0)


def boxes(low: Floats, high: Floats) -> Sets:
    """The entries that share a pair's least interval [0, high] count as unseen."""
    unseen_high = np.where(low == 0, high, 1).min(axis=2, keepdims=True)
    stored = (low > 0) | (high > unseen_high)
    return Sets(Boxes(low.flatten(), high.flatten(), unseen_high.ravel()), stored.ravel())


def maxima(sets: Sets, task: Task, values: Floats) -> Floats:
    """max q·values over each pair's set, [S, A]."""
    statistics, plan = _workspace(task, 0.0)
    least = values.min()
    plan.values[:] = values - least
    _score(
        GivenModels(sets.transitions, np.full(len(plan.scores), least)),
        sets.stored,
        statistics,
        plan,
    )
    return plan.scores.reshape(task.available.shape)


def evi(
    rewards: Floats, sets: Sets, visits: Floats, task: Task, precision: float, tie_tolerance: float
) -> Plan | None:
    """None if the stopping test is not met within the task's limit of sweeps."""
    statistics, plan = _workspace(task, tie_tolerance)
    statistics.visits[:] = visits.ravel()
    models = GivenModels(sets.transitions, np.where(task.available, rewards, -np.inf).ravel())
    arguments, limit = (models, sets.stored, statistics, plan, precision), task.rules.max_sweeps
    brief = min(limit, ENTRIES_BEFORE_A_THREAD // len(sets.stored))
    if _plan(*arguments, brief):
        return plan
    with ThreadPoolExecutor(1) as pool:
        try:
            return (
                plan if brief < limit and pool.submit(_plan, *arguments, limit).result() else None
            )
        finally:
            plan.abandon[0] = True


def fitted(
    algorithm: Algorithm, task: Task, counts: Integers, mean: Floats, variance: Floats, time: int
) -> EpisodicLearner:
    """A learner whose sets are those after these samples."""
    learner = make_learner(algorithm, task, _layout(task.states, task.actions))
    statistics = learner.statistics
    statistics.samples[:], statistics.visits[:] = counts.ravel(), counts.sum(axis=2).ravel()
    statistics.reward_mean[:], statistics.reward_variance[:] = mean.ravel(), variance.ravel()
    _fit(learner.models, counts.ravel() > 0, statistics, time)
    return learner


def table(
    statistics: Statistics, states: int, per_entry: Floats | Integers, unseen: Floats | float = 0.0
) -> Floats:
    """[S, A, S], with `per_entry` at the successors seen and `unseen` [pairs] at the others."""
    seen = np.flatnonzero(statistics.samples)
    rows = np.empty((len(statistics.visits), states))
    rows.T[:] = unseen
    pairs = np.searchsorted(statistics.first, seen, side="right") - 1
    rows[pairs, statistics.successor[seen]] = per_entry[seen]
    return rows.reshape(states, -1, states)


@functools.lru_cache(maxsize=1)
def _layout(states: int, actions: int) -> Layout:
    """Every state is a possible successor of every pair."""
    pairs = np.arange(states * actions + 1, dtype=np.uint32)
    entries = np.arange(states * actions * states, dtype=np.uint32)
    return Layout(pairs * states, entries % states, pairs[:-1], entries)


def _workspace(task: Task, tie_tolerance: float) -> tuple[Statistics, Plan]:
    layout = _layout(task.states, task.actions)
    return no_statistics(layout), no_plan(task, len(layout.successor), task.states, tie_tolerance)


@inlined
def _list_as_seen(stored: Flags, statistics: Statistics) -> None:
    for pair in range(len(statistics.visits)):
        statistics.last_seen[pair] = statistics.first[pair]
        for index in range(statistics.first[pair], statistics.first[pair + 1]):
            if stored[index]:
                statistics.seen[statistics.last_seen[pair]] = index
                statistics.last_seen[pair] += 1


@entry
def _score(models: Any, stored: Flags, statistics: Statistics, plan: Plan) -> None:
    _list_as_seen(stored, statistics)
    score_pairs(Evi(False), models, statistics, plan, True)


@entry
def _plan(
    models: Any, stored: Flags, statistics: Statistics, plan: Plan, precision: float, sweeps: int
) -> bool:
    _list_as_seen(stored, statistics)
    return iterate(Evi(False), models, statistics, plan, precision, sweeps)


@entry
def _fit(models: PlausibleModels, stored: Flags, statistics: Statistics, time: int) -> None:
    _list_as_seen(stored, statistics)
    fit(models, statistics, time)
