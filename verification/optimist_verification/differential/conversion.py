"""Put the fast twin into a given state, and read its sparse sets in the reference's terms."""

from dataclasses import fields
from itertools import pairwise
from typing import Any

import numpy as np

from optimist_core.algorithms.base import Algorithm
from optimist_core.algorithms.ucrl import UCRL2
from optimist_core.mdp import MDP
from optimist_fast.episodic import EpisodicLearner
from optimist_fast.learners import make_learner
from optimist_fast.planners.evi import SWEEPS
from optimist_fast.simulation.episodic_runs import Run, RunFactory
from optimist_fast.simulation.simulator import STEPS
from optimist_reference.planners.evi import Plan, PlausibleModels
from optimist_reference.planners.scopt import MixedPlan
from optimist_verification.claim import require_close
from optimist_verification.differential.strategies import Snapshot
from optimist_verification.learners import discover
from optimist_verification.sets import dense
from optimist_verification.subjects import unscored_job

SET_TOLERANCE = {"absolute": 1e-13, "relative": 1e-11}
"""The absolute part allows for the outward padding of an interval's end, at most 2^-44."""


def run_at(algorithm: Algorithm, snapshot: Snapshot) -> Run:
    """A fast run that holds the snapshot's statistics and is about to start an episode."""
    task = snapshot.task
    anything = np.full(snapshot.counts.shape, 1 / task.states)
    mdp = MDP(anything, snapshot.reward_mean, available=task.available)
    factory = RunFactory(unscored_job(UCRL2(), mdp, task.horizon, seed=0))  # for its plain layout
    run = Run(factory, make_learner(algorithm, task, factory.layout), 0, traced=False)
    run.simulator.position[STEPS] = snapshot.time - 1
    statistics = run.learner.statistics
    statistics.samples[:] = snapshot.counts[task.available].ravel()
    statistics.visits[:] = snapshot.counts.sum(axis=2).ravel()
    statistics.reward_mean[:] = snapshot.reward_mean.ravel()
    statistics.reward_variance[:] = snapshot.reward_variance.ravel()
    for pair, (first, last) in enumerate(pairwise(statistics.first)):
        seen = first + np.flatnonzero(statistics.samples[first:last])
        statistics.seen[first : first + len(seen)] = seen
        statistics.last_seen[pair] = first + len(seen)
    return run


def models_of(learner: EpisodicLearner) -> PlausibleModels[Any]:
    """A copy of the learner's current sets."""
    discover()  # a learner's evidence may register its own kind of set
    models, states = learner.models, len(learner.plan.values)
    return PlausibleModels(
        models.reward_centre.reshape(states, -1).copy(),
        models.reward_radius.reshape(states, -1).copy(),
        dense(models.transitions, learner.statistics, states),
    )


def plan_of(learner: EpisodicLearner) -> Plan:
    """A copy of the learner's current plan."""
    plan, chance = learner.plan, learner.mixing_chance
    actions = plan.policy.astype(np.int64).reshape(-1, len(plan.values))
    common = plan.values.copy(), plan.gains.copy(), actions[0], int(plan.tally[SWEEPS])
    return Plan(*common) if chance is None else MixedPlan(*common, actions[1], chance.copy())


def require_same_models(fast: PlausibleModels[Any], reference: PlausibleModels[Any]) -> None:
    require_close("reward centre", fast.reward_centre, reference.reward_centre, **SET_TOLERANCE)
    require_close("reward radius", fast.reward_radius, reference.reward_radius, **SET_TOLERANCE)
    for field in fields(reference.transitions):
        both = (getattr(models.transitions, field.name) for models in (fast, reference))
        require_close(f"transition {field.name}", next(both), next(both), **SET_TOLERANCE)
