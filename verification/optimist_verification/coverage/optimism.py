"""How often a learner that promises only optimism ever makes a plan that breaks that promise.

A second copy of the learner is given the steps of a run, and plans whenever the doubling rule
ends an episode. Under that rule these are the run's own plans, up to ties and rounding.
"""

from typing import NamedTuple

import numpy as np

from optimist_core.arrays import Floats, Integers
from optimist_core.errors import InputError
from optimist_core.job import Job
from optimist_core.mdp import MDP
from optimist_fast.arrays import Indices
from optimist_fast.compiling import entry
from optimist_fast.episodic import EpisodicLearner, replan
from optimist_fast.learners import make_learner
from optimist_fast.simulation.episode_rules import plays_allowed
from optimist_fast.simulation.episodic_runs import RunFactory
from optimist_fast.solvers.distances import diameters
from optimist_fast.solvers.optimal import solve
from optimist_fast.solvers.structure import is_communicating
from optimist_fast.statistics import observe

ROUNDING = 1e-9


class Promise(NamedTuple):
    """With g the greatest entry of Lu − u, each plan has g ≥ `gain` and span(u) ≤ g·`diameter`."""

    gain: float  # the optimal one, on the scale [0, 1]
    diameter: float


def promise_on(mdp: MDP) -> Promise:
    if not is_communicating(mdp):
        raise InputError("optimism is promised only where every state can reach every other")
    low, high = mdp.reward_range
    return Promise(float(solve(mdp).gain[0] - low) / (high - low), float(diameters(mdp).overall))


def count_broken_promises(job: Job, runs: int) -> int:
    """The number of runs in which some plan is not optimistic, or has too wide a span."""
    factory, promise, broken = RunFactory(job), promise_on(job.mdp), 0
    outcomes = job.mdp.outcomes.pair.astype(np.uint32), factory.outcome_table.unit_reward
    for index in range(runs):
        run = factory.start(index, traced=True)
        if run.learner.rule.summed or run.learner.rule.vanishing:
            raise InputError(f"this check needs episodes=doubling, unlike {job.algorithm}")
        run.finish()
        watcher = make_learner(job.algorithm, job.task, factory.layout)
        budgets = np.zeros(job.mdp.available.size, np.int64)
        broken += _ever_breaks(watcher, promise, *outcomes, run.trace, budgets, run.streams[1])
    return broken


@entry
def _ever_breaks(
    learner: EpisodicLearner,
    promise: Promise,
    outcome_pair: Indices,
    outcome_reward: Floats,
    trace: Indices,
    budgets: Integers,
    rng: np.random.Generator,
) -> bool:
    statistics, plan, rule = learner.statistics, learner.plan, learner.rule
    actions = len(budgets) // len(plan.values)
    for step, outcome in enumerate(trace):
        state = outcome_pair[outcome] // actions
        if budgets[state * actions + plan.policy[state]] <= 0:
            replan(learner, step + 1, rng)
            gain, span = -np.inf, 0.0
            for each in range(len(plan.values)):
                gain, span = max(gain, plan.gains[each]), max(span, plan.values[each])
            if gain + ROUNDING < promise.gain or span > (gain + ROUNDING) * promise.diameter:
                return True
            for pair in range(len(budgets)):
                budgets[pair] = plays_allowed(rule, rule.growth, statistics.visits[pair])
        budgets[outcome_pair[outcome]] -= 1
        observe(statistics, outcome_pair[outcome], outcome, outcome_reward[outcome], 1)
    return False
