"""The bandit rules: the twins agree, the intervals cover, and regret fades where it should."""

from itertools import product

import numpy as np
from hypothesis import strategies as st

from optimist_core.algorithms.bandits import Bandit
from optimist_core.algorithms.base import Algorithm
from optimist_core.environments.examples import bandit
from optimist_core.mdp import MDP
from optimist_fast.solvers.optimal import solve
from optimist_verification.claim import Effort, claim, for_all, require
from optimist_verification.claims.agreement import same_trajectory
from optimist_verification.claims.theorems import play
from optimist_verification.coverage.binomial import clopper_pearson
from optimist_verification.coverage.exact import bandit_task
from optimist_verification.coverage.sampled import RISK
from optimist_verification.differential import bandits
from optimist_verification.differential.strategies import deltas
from optimist_verification.learners import evidence_for
from optimist_verification.subjects import unscored_job, variants_of

STALLED_RATE = 0.005
RARELY = 0.05


def compared_rules() -> list[Algorithm]:
    rules = variants_of(Bandit)
    others = {str(other): other for rule in rules for other in evidence_for(rule).other_variants}
    return [*rules, *others.values()]


def index_rules() -> list[Algorithm]:
    return [rule for rule in compared_rules() if evidence_for(rule).has_index]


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
        task = bandit_task(arms, delta, 1)
        for algorithm in index_rules():
            bandits.same_index(algorithm, task, mean, n, n + other_pulls + 1)

    counts = st.integers(1, 30) | st.integers(1, 10**7)
    arms = st.tuples(st.floats(0, 1), counts, st.integers(0, 10**12), st.integers(1, 100), deltas)
    cases = for_all(arms, check, effort.size(200, 10_000), effort.seed)
    return (
        f"{len(index_rules())} indices, kernels run as Python, {cases} "
        f"arms with up to 1e7 pulls; to {bandits.INDEX_ERROR:g}"
    )


@claim("One seed gives one bandit trajectory in both twins", "tested")
def trajectories(effort: Effort) -> str:
    horizon, seeds = effort.size(600, 10_000), range(effort.size(1, 3))
    cases = product(compared_rules(), awkward_bandits(), seeds)
    jobs = [unscored_job(rule, mdp, horizon, seed, delta=0.5) for rule, mdp, seed in cases]
    for job in jobs:
        same_trajectory(job)
    return f"{len(jobs)} runs of {horizon:,} steps, with ties and an unavailable arm; fixed seeds"


@claim("Long runs of the index rules change arms where the reference does", "tested")
def long_runs(effort: Effort) -> str:
    horizon, most, steps = effort.size(2 * 10**5, 10**7), effort.size(25, 500), 0
    for mdp in (bandit(arms=10), bandit(arms=30), bandit(means=(0.001, 0.002, 0.003, 0.004))):
        for algorithm in index_rules():
            job = unscored_job(algorithm, mdp, horizon, 0)
            steps += bandits.replay_changes(job, bandits.fast_trace(job), most)
    return f"{steps:,} steps around changes of arm, in runs of {horizon:,} steps; fixed seeds"


def stalling(algorithm: Bandit, effort: Effort) -> tuple[float, float]:
    """Bounds on the probability that a run's regret has not faded."""
    runs, horizon = _sample_size(effort)
    mdp = bandit(means=(0.4, 0.5, 0.7))
    times, solution = [horizon // 2, horizon], solve(mdp)
    suited = evidence_for(algorithm).suited_to(solution)
    regret = [one.pseudo_regret for one in play(suited, mdp, times, range(runs), effort.seed)]
    stalls = int(np.sum(np.diff(regret) > STALLED_RATE * np.diff(times)))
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
    rules = variants_of(Bandit)
    promising = [rule for rule in rules if evidence_for(rule).sublinear]
    most = max(require_fading(algorithm, effort) for algorithm in promising)
    others = ", ".join(
        f">= {require_stalling(rule, effort):.2f} for {rule}"
        for rule in rules
        if rule not in promising
    )
    runs, horizon = _sample_size(effort)
    return (
        f"3 arms, {runs} runs of {horizon:,} steps; P(second half costs over {STALLED_RATE} a "
        f"step) <= {most:.3f} for {len(promising)} rules, {others} "
        f"(Clopper-Pearson, {1 - RISK:.1%} each)"
    )
