"""The bandit rules: the twins agree, the intervals cover, and regret fades where it should."""

from functools import partial
from math import pi

import numpy as np
from hypothesis import strategies as st

from optimist_core.algorithms.bandits import (
    KLUCB,
    UCB,
    UCB1,
    Bandit,
    Elimination,
    EpsilonGreedy,
    Greedy,
    Thompson,
)
from optimist_core.environments.bandits import bandit
from optimist_core.mdp import MDP
from optimist_core.task import Task
from optimist_reference.learners import elimination, ucb
from optimist_verification.binomial import clopper_pearson
from optimist_verification.claim import Effort, claim, for_all, require
from optimist_verification.claims.agreement import same_trajectory
from optimist_verification.differential import bandits
from optimist_verification.strategies import deltas
from optimist_verification.subjects import unscored_job

INDEX_RULES = (UCB(), UCB1(), KLUCB(), KLUCB(c=0), Greedy())
RISK = 1e-3
STALLED_RATE = 0.005
RARELY = 0.05


def awkward_bandits() -> list[MDP]:
    """Close means; exact ties, with means of 0 and 1; and an unavailable arm on a wider range."""
    zeros = [0] * 6
    arm, reward = [0, 0, 0, 2, 3, 3], [-3, 0.1, 5, 1, -1, 2]
    return [
        bandit(means=(0.01, 0.4, 0.45, 0.5)),
        bandit(means=(1, 0, 0.7, 1, 0.7), law="fixed"),
        MDP.from_outcomes(zeros, arm, zeros, [0.3, 1e-3, 0.699, 1, 0.5, 0.5], reward),
    ]


@claim("The twins compute the same bandit indices", "tested")
def indices(effort: Effort) -> str:
    def check(case: tuple[float, int, int, int, float]) -> None:
        mean, n, other_pulls, arms, delta = case
        task = Task(np.ones((1, arms), bool), (0, 1), delta, 1)
        bandits.same_elimination_radius(task, n)
        for algorithm in INDEX_RULES:
            bandits.same_index(algorithm, task, mean, n, n + other_pulls + 1)

    counts = st.integers(1, 30) | st.integers(1, 10**7)
    arms = st.tuples(st.floats(0, 1), counts, st.integers(0, 10**12), st.integers(1, 100), deltas)
    cases = for_all(arms, check, effort.size(200, 10_000), effort.seed)
    return (
        f"{len(INDEX_RULES)} indices and the elimination radius, kernels run as Python, {cases} "
        f"arms with up to 1e7 pulls; to {bandits.INDEX_ERROR:g}"
    )


@claim("One seed gives one bandit trajectory in both twins", "tested")
def trajectories(effort: Effort) -> str:
    horizon, seeds = effort.size(600, 10_000), range(effort.size(1, 3))
    early_decay = EpsilonGreedy(schedule="decaying", c=1, d=0.3)
    jobs = [
        unscored_job(algorithm, mdp, horizon, seed, delta=0.5)
        for algorithm in (*bandits.bandit_variants(), early_decay)
        for mdp in awkward_bandits()
        for seed in seeds
    ]
    for job in jobs:
        same_trajectory(job)
    return f"{len(jobs)} runs of {horizon:,} steps, with ties and an unavailable arm; fixed seeds"


@claim("Long runs of the index rules change arms where the reference does", "tested")
def long_runs(effort: Effort) -> str:
    horizon, most, steps = effort.size(2 * 10**5, 10**7), effort.size(25, 500), 0
    for mdp in (bandit(arms=10), bandit(arms=30), bandit(means=(0.001, 0.002, 0.003, 0.004))):
        for algorithm in INDEX_RULES:
            job = unscored_job(algorithm, mdp, horizon, 0)
            steps += bandits.replay_changes(job, bandits.fast_trace(job), most)
    return f"{steps:,} steps around changes of arm, in runs of {horizon:,} steps; fixed seeds"


@claim("The intervals of UCB and of successive elimination cover at all times", "computed")
def coverage(effort: Effort) -> str:
    samples, used = effort.size(2000, 50_000), []
    for arms, delta in ((2, 0.05), (2, 0.9), (10, 0.5)):
        shares = {
            partial(narrowest_ucb_radius, arms, delta): delta**4 / arms**2,
            partial(elimination.radius, K=arms, delta=delta): pi**2 * delta / (12 * arms),
        }
        used += [bandits.worst_miss(at, share, samples) / share for at, share in shares.items()]
    return (
        f"all Bernoulli paths to n = {samples:,}, {len(bandits.MEANS)} means, 3 settings of K and "
        f"delta: an arm uses at most {max(used):.1%} of its share of delta"
    )


def narrowest_ucb_radius(arms: int, delta: float, n: int) -> float:
    """An arm with n pulls has no index before step n + K."""
    return ucb.radius(n, n + arms, delta)


def stalling(algorithm: Bandit, effort: Effort) -> tuple[float, float]:
    """Bounds on the probability that a run's regret has not faded."""
    runs, horizon = _sample_size(effort)
    mdp = bandit(means=(0.4, 0.5, 0.7))
    stalls = bandits.count_stalls(algorithm, mdp, horizon, runs, effort.seed, STALLED_RATE)
    return clopper_pearson(stalls, runs, RISK)


def require_fading(algorithm: Bandit, effort: Effort) -> float:
    most = stalling(algorithm, effort)[1]
    require(most <= RARELY, f"{algorithm} may stall with probability {most:.3f}")
    return most


def require_stalling(algorithm: Bandit, effort: Effort) -> float:
    least = stalling(algorithm, effort)[0]
    require(least > RARELY, f"{algorithm} may stall with probability {least:.3f} only")
    return least


def _sample_size(effort: Effort) -> tuple[int, int]:
    return effort.size(200, 1000), effort.size(60_000, 300_000)


@claim("Bandit regret fades, except for greedy and constant epsilon-greedy", "sampled")
def sublinear(effort: Effort) -> str:
    """Evidence at one horizon on one model. That regret is sublinear is the papers' theorem."""
    decaying = EpsilonGreedy(schedule="decaying", d=0.2)
    promising = (UCB(), UCB1(), KLUCB(), Thompson(), Elimination(), decaying)
    most = max(require_fading(algorithm, effort) for algorithm in promising)
    greedy, constant = (require_stalling(rule, effort) for rule in (Greedy(), EpsilonGreedy()))
    runs, horizon = _sample_size(effort)
    return (
        f"3 arms, {runs} runs of {horizon:,} steps; P(second half costs over {STALLED_RATE} a "
        f"step) <= {most:.3f} for {len(promising)} rules, >= {greedy:.2f} for greedy, >= "
        f"{constant:.2f} for epsilon = 0.1 (Clopper-Pearson, {1 - RISK:.1%} each)"
    )
