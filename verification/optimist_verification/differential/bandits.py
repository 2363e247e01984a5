"""Checks of the bandit rules. Each raises Refuted on a counterexample."""

import numpy as np

from optimist_core.algorithms.base import Algorithm
from optimist_core.arrays import Integers
from optimist_core.job import Job
from optimist_core.task import Task
from optimist_fast import runner as fast
from optimist_fast.bandits.leaders import exceeds, index, level
from optimist_fast.learners import make_rule
from optimist_reference.learners import make_learner
from optimist_verification import manual
from optimist_verification.claim import require, require_close

INDEX_ERROR = manual.BANDIT_TIE / 10


def same_index(algorithm: Algorithm, task: Task, mean: float, n: int, t: int) -> None:
    """Also requires that the fast twin's shortcut tells the index from a bar just beside it."""
    expected = make_learner(algorithm, task, np.random.default_rng(0)).index(mean, n, t)
    bound = make_rule(algorithm, task).bound
    arm = (bound, mean * n, float(n), level(bound, t))
    require_close(f"{algorithm}: index", index(*arm), expected, INDEX_ERROR)
    require(exceeds(*arm, expected - INDEX_ERROR), f"{algorithm}: a lead was not seen")
    require(not exceeds(*arm, expected + INDEX_ERROR), f"{algorithm}: a lead was made up")


def fast_trace(job: Job, index: int = 0) -> Integers:
    """The row of `mdp.outcomes` at each step of a fast run."""
    run = fast.run_factory(job).start(index, traced=True)
    run.finish()
    return run.trace.astype(np.int64)


def replay_changes(job: Job, trace: Integers, most: int) -> int:
    """Ask the reference of an index rule for its action on both sides of up to `most` changes of
    arm, spread evenly among them. Returns the number of steps compared."""
    learner = make_learner(job.algorithm, job.task, np.random.default_rng(0))
    actions, (low, high) = job.mdp.outcomes.pair[trace], job.mdp.reward_range
    arms = np.searchsorted(learner.actions, actions)
    rewards = (job.mdp.outcomes.reward[trace] - low) / (high - low)
    changes = np.flatnonzero(np.diff(actions))
    chosen = changes[np.linspace(0, len(changes) - 1, min(most, len(changes))).astype(int)]
    steps, done = np.union1d(chosen, chosen + 1), 0
    for step in steps:
        np.add.at(learner.pulls, arms[done:step], 1)
        np.add.at(learner.totals, arms[done:step], rewards[done:step])
        expected, done = learner.play(0), step
        played = f"{job.algorithm} played {actions[step]} at step {step + 1}"
        require(actions[step] == expected, f"{played}, the reference {expected}")
    return len(steps)
