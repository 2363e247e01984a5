"""The reference retraces a whole fast run.

It redraws every step from the same streams, recounts, applies the episode rule and rebuilds each
episode's sets. In place of planning, it makes one sweep at the logged values, checks the stopping
test and the policy, and adopts that policy. Unlike a comparison of trajectories, this does not
depend on how a near-tie was broken.
The streams, the precision and the tie tolerance are the manual's.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from optimist_core.arrays import Floats, Integers
from optimist_core.job import Job
from optimist_fast.arrays import Indices
from optimist_fast.episodic import EpisodicLearner
from optimist_fast.planners import noss
from optimist_fast.simulation.episodic_runs import RunFactory
from optimist_reference import runner
from optimist_reference.learners import make_learner
from optimist_reference.planners.evi import Operator, Plan, PlausibleModels, Problem, action_values
from optimist_reference.planners.noss import Noss
from optimist_reference.planners.scopt import MixedPlan
from optimist_verification import manual
from optimist_verification.claim import require, require_close
from optimist_verification.differential.conversion import models_of, plan_of, require_same_models
from optimist_verification.differential.episodic import noise_bound
from optimist_verification.learners import evidence_for


@dataclass(frozen=True)
class Episode:
    models: PlausibleModels[Any]
    plan: Plan
    noise: float
    noss_extras: Integers | None


@dataclass(frozen=True)
class Log:
    job: Job
    index: int
    episodes: dict[int, Episode]
    """By the time of their first step, counted from 1."""
    outcomes: Integers
    """The row of `mdp.outcomes` at each step."""


def log_run(job: Job, index: int = 0) -> Log:
    run = RunFactory(job).start(index, traced=True)
    episodes = {time: episode_of(run.learner) for time in run.episodes()}
    return Log(job, index, episodes, run.trace.astype(np.int64))


def episode_of(learner: EpisodicLearner) -> Episode:
    planner, noise = learner.planner, noise_bound(learner.plan.values)
    extras = planner.extras.astype(np.int64) if isinstance(planner, noss.Noss) else None
    return Episode(models_of(learner), plan_of(learner), noise, extras)


def stated_run(job: Job, index: int, learner: runner.Agent | None = None) -> runner.Run:
    """A reference run that draws from the manual's streams, and not from the job's."""
    run = runner.Run(job, index, learner or _stated_learner(job, index))
    run.simulator.rng = manual.model_stream(job.seed, index)
    return run


def _stated_learner(job: Job, index: int) -> Any:
    return make_learner(job.algorithm, job.task, manual.learner_stream(job.seed, index))


def replay(log: Log) -> None:
    job, unclaimed = log.job, dict(log.episodes)
    learner = _stated_learner(job, log.index)

    def adopt_logged_plan(problem: Problem[Any]) -> Plan:
        require(learner.time in unclaimed, f"an episode should start at time {learner.time}")
        episode = unclaimed.pop(learner.time)
        check_plan(job, problem, episode, learner.time)
        return episode.plan

    learner.solve = adopt_logged_plan
    run = stated_run(job, log.index, learner)
    expected = steps_of(job, log.outcomes)
    for time, step in enumerate(run.play(len(expected)), start=1):
        require(time not in unclaimed, f"no episode should start at time {time}")
        require(step == tuple(expected[time - 1]), f"step {time} should be {step}")


def steps_of(job: Job, outcomes: Integers | Indices) -> Floats:
    """A row (state, action, reward, next state) for each step."""
    table = job.mdp.outcomes
    columns = (*np.divmod(table.pair, job.mdp.actions), table.reward, table.next_state)
    return np.column_stack(columns).astype(np.float64)[outcomes]


def check_plan(job: Job, problem: Problem[Any], episode: Episode, time: int) -> None:
    """Against the reference's `problem`, for an episode that starts at `time`."""
    evidence = evidence_for(job.algorithm)
    precision, tie = evidence.precision(time), evidence.tie_tolerance(time)
    stated = replace(problem, precision=precision, tie_tolerance=tie, time=time)
    _check_episode(stated, episode, *evidence.operators(job.task, stated))


def _check_episode(
    problem: Problem[Any], episode: Episode, maximum: Operator, restrict: Operator
) -> None:
    require_same_models(episode.models, problem.models)
    plan, sets = episode.plan, problem.models.transitions
    if episode.noss_extras is None:
        maxima = maximum(plan.values)
    else:
        supports = Noss(problem)
        supports.extras = episode.noss_extras.reshape(problem.available.shape)
        maxima = supports.maximum(plan.values)
    scores = action_values(problem, maxima)
    best = scores.max(axis=1)
    gains = restrict(best) - plan.values
    require_close("gains", plan.gains, gains, episode.noise)
    require(np.ptp(gains) < problem.precision, f"the planner stopped at span {np.ptp(gains)}")
    for state, action in enumerate(plan.policy):
        _require_greedy(problem, scores, state, action, episode.noise)
    if isinstance(plan, MixedPlan):
        worst = np.where(problem.available, -sets.maximum(-plan.values), np.inf)
        mixed = best + plan.mixing_chance * (worst.min(axis=1) - best)
        slack = problem.tie_tolerance + episode.noise
        require_close("value of the mixed policy", mixed, restrict(best), slack)
        for state in np.flatnonzero(plan.mixing_chance).tolist():
            _require_greedy(problem, -worst, state, plan.mixing_action[state], episode.noise)


def _require_greedy(
    problem: Problem[Any], scores: Floats, state: int, action: int, noise: float
) -> None:
    shortfall, visits = scores[state].max() - scores[state], problem.statistics.visits[state]
    require(
        shortfall[action] <= problem.tie_tolerance + noise,
        f"action {action} falls short of the best in state {state} by {shortfall[action]}",
    )
    for rival in np.flatnonzero(shortfall <= problem.tie_tolerance - noise):
        require(
            (visits[action], action) <= (visits[rival], rival),
            f"the tie in state {state} should go to action {rival}, not {action}",
        )
