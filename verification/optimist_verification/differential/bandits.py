"""Checks of the bandit rules. Each raises Refuted on a counterexample."""

from collections.abc import Callable

import numpy as np

from optimist_core.algorithms import ALGORITHMS
from optimist_core.algorithms.bandits import UCB, Bandit, Elimination
from optimist_core.arrays import Integers
from optimist_core.job import Job
from optimist_core.mdp import MDP
from optimist_core.task import Task
from optimist_fast import runner as fast
from optimist_fast.bandits.leaders import exceeds, index, level
from optimist_fast.learners import elimination, make_rule, ucb
from optimist_reference.learners import make_learner
from optimist_reference.learners.elimination import radius
from optimist_verification import manual
from optimist_verification.claim import require, require_close
from optimist_verification.coverage.paths import ever_outside

INDEX_ERROR = manual.BANDIT_TIE / 10
MEANS = (0.01, 0.1, 0.3, 0.5, 0.8, 0.99)


def bandit_variants() -> list[Bandit]:
    kinds = [kind for kind in ALGORITHMS.values() if issubclass(kind, Bandit)]
    return [variant for kind in kinds for variant in kind.variants()]


def same_index(algorithm: Bandit, task: Task, mean: float, n: int, t: int) -> None:
    """Also requires that the fast twin's shortcut tells the index from a bar just beside it."""
    expected = make_learner(algorithm, task, np.random.default_rng(0)).index(mean, n, t)
    bound = make_rule(algorithm, task).bound
    arm = (bound, mean * n, float(n), level(bound, t))
    require_close(f"{algorithm}: index", index(*arm), expected, INDEX_ERROR)
    require(exceeds(*arm, expected - INDEX_ERROR), f"{algorithm}: a lead was not seen")
    require(not exceeds(*arm, expected + INDEX_ERROR), f"{algorithm}: a lead was made up")


def same_elimination_radius(task: Task, n: int) -> None:
    expected = radius(n, task.actions, task.delta)
    require_close("radius", _elimination_radius(task, n), expected, INDEX_ERROR)


def _elimination_radius(task: Task, n: int) -> float:
    return elimination.margin(elimination.build(Elimination(), task), n) / (2 * n)


def require_stated_radii(task: Task, n: int, t: int) -> None:
    """The fast twin's intervals are those whose cost the union bounds add up."""
    bound = ucb.build(UCB(), task).bound
    radii = index(bound, 0.0, float(n), level(bound, t)), _elimination_radius(task, n)
    stated = (
        manual.ucb_radius(n, t, task.delta),
        manual.elimination_radius(n, task.actions, task.delta),
    )
    require_close("the radii of UCB and elimination", radii, stated, relative=1e-13)


def fast_trace(job: Job) -> Integers:
    run = fast.run_factory(job).start(0, traced=True)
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
        require(
            actions[step] == expected,
            f"{job.algorithm} played {actions[step]} at step {step + 1}, the reference {expected}",
        )
    return len(steps)


def worst_miss(radius_at: Callable[[int], float], share: float, samples: int) -> float:
    """The probability that a Bernoulli arm's mean is ever farther than `radius_at(n)` from that of
    its first n pulls, at worst over MEANS. It must not exceed `share`."""
    n = np.arange(1, samples + 1)
    radii = np.array([radius_at(size) for size in n.tolist()])
    miss = max(ever_outside(p, n * (p - radii), n * (p + radii)) for p in MEANS)
    require(miss <= share, f"an arm misses with probability {miss:.2e}, above its {share:.2e}")
    return miss


def count_stalls(
    algorithm: Bandit, mdp: MDP, horizon: int, runs: int, seed: int, rate: float
) -> int:
    """The runs whose pseudo-regret over the second half still exceeds `rate` per step."""
    times = np.array([horizon // 2, horizon])
    factory = fast.run_factory(
        Job(algorithm, mdp, mdp.rewards.max() - mdp.rewards, times, 0.05, seed)
    )
    regret = np.array([factory.start(run).finish().pseudo_regret for run in range(runs)])
    return int(np.sum(np.diff(regret) > rate * np.diff(times)))
