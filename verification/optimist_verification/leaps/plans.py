"""The reference checks the plans of a run from its counts, as it has no steps to retrace."""

import numpy as np

from optimist_core.arrays import Integers
from optimist_core.job import Job
from optimist_fast.simulation.episodic_runs import RunFactory
from optimist_reference.learners import make_learner
from optimist_reference.loop import Statistics
from optimist_verification import replay
from optimist_verification.claim import require
from optimist_verification.differential import bookkeeping


def check_plans(job: Job) -> int:
    """For a learner whose sets follow from its counts. Returns the number of plans."""
    run = RunFactory(job).start(0)
    learner = make_learner(job.algorithm, job.task, job.learner_stream(0))
    for time in run.episodes():
        counts = run.simulator.counts
        require(counts.sum() == time - 1, f"{counts.sum()} steps were counted before time {time}")
        problem = learner.problem(statistics_of(job, counts), time)
        replay.check_plan(job, problem, replay.episode_of(run.learner), time)
    bookkeeping.require_balance(job.mdp, run.simulator.counts, job.task.horizon)
    return run.finish().episodes


def statistics_of(job: Job, counts: Integers) -> Statistics:
    """A sample counts for every pair of its colour."""
    mdp, colouring, (low, high) = job.mdp, job.task.colouring_or_trivial, job.mdp.reward_range
    statistics, rewards = (
        Statistics(mdp.states, mdp.actions),
        (mdp.outcomes.reward - low) / (high - low),
    )
    colours = colouring.colours.ravel()[mdp.outcomes.pair]
    for s, a in np.argwhere(mdp.available):
        seen = np.flatnonzero(counts * (colours == colouring.colours[s, a]))
        for outcome in seen:
            played = colouring.bijection(*divmod(mdp.outcomes.pair[outcome], mdp.actions))
            x = colouring.bijection(s, a)[played.index(mdp.outcomes.next_state[outcome])]
            statistics.counts[s, a, x] += counts[outcome]
        shares = counts[seen] / max(1, counts[seen].sum())
        statistics.reward_mean[s, a] = shares @ rewards[seen]
        statistics.reward_variance[s, a] = (
            shares @ (rewards[seen] - statistics.reward_mean[s, a]) ** 2
        )
    return statistics
