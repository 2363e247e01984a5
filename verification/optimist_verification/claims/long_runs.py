"""What only a long run meets: the pauses of the compiled loops, and counts beyond 32 bits.

A loop pauses at each checkpoint, and to look whether its run was abandoned: after 2^20 steps of one
episode, or after 2^20/K steps on K arms.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from optimist_core.algorithms.bandits import UCB1, Bandit, Elimination
from optimist_core.algorithms.base import Algorithm, Episodic
from optimist_core.algorithms.span_bounded import UCCRL
from optimist_core.algorithms.ucrl import UCRL2
from optimist_core.arrays import Integers
from optimist_core.continuous import ContinuousMDP
from optimist_core.environments.examples import bandit
from optimist_core.job import Job, Record
from optimist_core.mdp import MDP
from optimist_fast.runner import run_factory
from optimist_fast.simulation import bandit_runs, simulator
from optimist_fast.simulation.episodic_runs import RunFactory
from optimist_verification.claim import Effort, claim, require, require_close
from optimist_verification.differential import bookkeeping
from optimist_verification.learners import evidence_for
from optimist_verification.subjects import unscored_job, variants_of

LOOK = 2**20
ARMS = 64
SHORT = 20_000
MORE_STEPS = 1000
HEAD_STARTS = (2**24 - 500, 2**31 - 500, 2**32 - 500, 2**32 + 500, 10**12 // 2 - MORE_STEPS)


def rarely_home() -> MDP:
    """The start state is rare, so that a return to it shows. One byte decides each step."""
    laws = [
        [[0, 128, 128], [0, 192, 64]],
        [[1, 100, 155], [1, 200, 55]],
        [[1, 90, 165], [2, 254, 0]],
    ]
    return MDP(np.array(laws) / 256, [[0, 0.25], [1, 0], [0.75, 0]], reward_range=(0, 1))


def many_arms() -> MDP:
    means = (96 + np.arange(ARMS)) / 256
    return MDP(np.ones((1, ARMS, 1)), [means], noise="bernoulli", reward_range=(0, 1))


def scored_job(algorithm: Algorithm, mdp: MDP, horizon: int, seed: int) -> Job:
    return replace(unscored_job(algorithm, mdp, horizon, seed), gaps=1 - mdp.rewards)


def drifting_job(horizon: int, seed: int) -> Job:
    """A continuous state that never forgets where it was, in one cell, so episodes are long."""
    model = ContinuousMDP(
        actions=1,
        mean_reward=lambda x, action: x,
        next_state=lambda x, action, u: (x + 1e-4 * u) % 1,
        holder_constant=1,
        holder_exponent=1,
        optimal_gain=0.5,
    )
    return replace(unscored_job(UCCRL(span=1), model.frame(1), horizon, seed), continuum=model)


def finish_soundly(job: Job, run: Any) -> tuple[Integers, Record]:
    """The counts of the outcomes, and the record."""
    record = run.finish()
    counts = (run.history if job.algorithm.bandit else run.simulator).counts
    bookkeeping.require_balance(job.mdp, counts, job.task.horizon)
    bookkeeping.require_record(job, counts, record)
    return counts, record


@claim("Long runs: every step follows from the last, and from the model's stream", "tested")
def steps(effort: Effort) -> str:
    job = scored_job(UCRL2(), rarely_home(), effort.size(2**23, 2**25), effort.seed)
    run = RunFactory(job).start(0, traced=True)
    starts = list(run.episodes())
    bookkeeping.require_stated_draws(job, 0, run.trace)
    bookkeeping.require_stated_episodes(job, run.trace, starts)
    require_close("counts", finish_soundly(job, run)[0], _counted(job, run.trace))
    looks = np.sum((np.diff([*starts, job.task.horizon + 1]) - 1) // LOOK)
    require(looks > 0, "no episode was long enough for a look")
    pulls = scored_job(UCB1(), many_arms(), LOOK + MORE_STEPS, effort.seed)
    pulled = run_factory(pulls).start(0, traced=True)
    require_close("counts", finish_soundly(pulls, pulled)[0], _counted(pulls, pulled.trace))
    bookkeeping.require_stated_draws(pulls, 0, pulled.trace)
    return (
        f"UCRL2 for {job.task.horizon:,} steps, with its episodes' ends and {looks} pauses within "
        f"them; UCB1 for {pulls.task.horizon:,} steps on {ARMS} arms"
    )


def _counted(job: Job, trace: Any) -> Integers:
    return np.bincount(trace, minlength=len(job.mdp.outcomes.pair))


def require_same_when_paused(job: Job, every: int) -> None:
    """With checkpoints this close, the loop never pauses for a look."""
    horizon = job.task.horizon
    paused = replace(job, times=np.append(np.arange(every, horizon, every), horizon))
    (counts, record), (expected, other) = (
        finish_soundly(one, run_factory(one).start(0)) for one in (job, paused)
    )
    require(
        np.array_equal(counts, expected) and record.episodes == other.episodes,
        f"{job.algorithm} plays differently with a checkpoint every {every:,} steps",
    )


@claim("Long runs: each state's entries equal its exits, and pauses change nothing", "tested")
def pauses(effort: Effort) -> str:
    learners, rules, scale = variants_of(Episodic), variants_of(Bandit), effort.size(1, 16)
    for learner in learners:
        job = scored_job(learner, rarely_home(), scale * 2**23, effort.seed)
        require_same_when_paused(job, 100_003)
        require_same_when_paused(replace(job, times=np.array([SHORT])), 1)
    require_same_when_paused(drifting_job(scale * 2**23, effort.seed), 100_003)
    spread_arms, shortest = bandit(means=(0.01, 0.3, 0.45, 0.5)), scale * 2**19
    for rule in rules:
        horizon = scale * 2**19 // evidence_for(rule).work_per_step
        shortest = min(shortest, horizon)
        require_same_when_paused(scored_job(rule, many_arms(), horizon, effort.seed), 1009)
        require_same_when_paused(scored_job(rule, spread_arms, SHORT, effort.seed), 1)
    return (
        f"{len(learners)} episodic variants and a continuous model for {scale * 2**23:,} steps; "
        f"{len(rules)} bandit rules for at least {shortest:,} steps on {ARMS} arms; each rule "
        f"and variant also for {SHORT:,} steps with a checkpoint after every one"
    )


def _arrays(name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(value, np.ndarray):
        yield name, value
    for field in getattr(value, "_fields", ()):
        yield from _arrays(f"{name}.{field}", getattr(value, field))


def require_wide_numbers(run: object) -> None:
    """Checked before playing, as a step number that wraps around can make a loop endless.
    Unsigned arrays hold indices."""
    for part in vars(run).items():
        for name, array in _arrays(*part):
            require(array.dtype.kind not in "if" or array.itemsize == 8, f"{name} is {array.dtype}")


def certain_rewards(*rewards: float) -> MDP:
    return MDP(np.ones((1, len(rewards), 1)), [rewards], reward_range=(0, 1))


def continue_episodic(learner: Episodic, played: int) -> None:
    job = scored_job(learner, certain_rewards(0.75), played + MORE_STEPS, seed=0)
    run = RunFactory(job).start(0)
    require_wide_numbers(run)
    next(run.episodes())  # the first episode is made to have played all those steps
    run.simulator.counts[0] = run.simulator.position[simulator.STEPS] = played
    run.simulator.budget[0] = 0
    episodes, statistics = finish_soundly(job, run)[1].episodes, run.learner.statistics
    require_close(
        f"{learner} after {played:,} steps: episodes, budget, visits, samples and learned",
        [episodes, *run.simulator.budget, *statistics.visits, *statistics.samples, *run.learned],
        [2, int(evidence_for(learner).budget(played)) - MORE_STEPS, played, played, played],
    )


def continue_bandit(rule: Bandit, pulls: int) -> None:
    rewards = np.array([0.25, 0.75])
    job = scored_job(rule, certain_rewards(*rewards), 2 * pulls + MORE_STEPS, seed=0)
    run = bandit_runs.RunFactory(job).start(0)
    require_wide_numbers(run)
    run.history.counts[:] = run.arms.pulls[:] = pulls
    run.history.position[bandit_runs.STEPS], run.arms.totals[:] = 2 * pulls, pulls * rewards
    evidence_for(rule).resume(run.rule, pulls * rewards)
    counts, what = finish_soundly(job, run)[0], f"{rule} after {2 * pulls:,} steps"
    require_close(f"{what}: pulls and totals", run.arms, [counts, counts * rewards])
    require(counts[1] - pulls > 0.8 * MORE_STEPS, f"{what} neglects the better arm")


@claim("Long runs: counts stay exact past 2^31 and 2^32", "tested")
def large_counts(effort: Effort) -> str:
    learners, rules = variants_of(Episodic), variants_of(Bandit)
    for played in HEAD_STARTS:
        for learner in learners:
            continue_episodic(learner, played)
        for rule in rules:
            continue_bandit(rule, played)
    for algorithm in [UCRL2(), Elimination()] * effort.full:
        job = scored_job(algorithm, certain_rewards(0.25, 0.75), 2**32 + 2**24, effort.seed)
        finish_soundly(job, run_factory(job).start(0))
    return (
        f"{len(learners) + len(rules)} variants play {MORE_STEPS:,} steps from counts set near "
        "2^24, 2^31, 2^32 and 5e11" + "; each loop also plays over 2^32 steps from 0" * effort.full
    )
