"""Published theorems, put to the test on runs. A pass is evidence, and no proof."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from optimist_core.algorithms.bandits import UCB, UCB1
from optimist_core.algorithms.base import Episodic, Optimistic
from optimist_core.algorithms.coloured import ColoredUCRL2
from optimist_core.algorithms.span_bounded import SpanBounded
from optimist_core.algorithms.ucrl import UCRL2, UCRL3
from optimist_core.environments import garnet, riverswim
from optimist_core.environments.bandits import bandit
from optimist_core.environments.examples import three_state
from optimist_core.environments.lower_bounds import lower_bound
from optimist_core.job import Job
from optimist_core.mdp import MDP
from optimist_core.task import PlanningRules
from optimist_fast.simulation.episodic_runs import RunFactory
from optimist_fast.solvers.distances import diameters
from optimist_fast.solvers.optimal import solve
from optimist_reference import bounds
from optimist_verification import manual, theorems
from optimist_verification.claim import Effort, claim, require, require_close
from optimist_verification.subjects import unscored_job, variants_of
from optimist_verification.theorems import RISK, play

DELTA = 0.05
CONFIDENCE = f"{1 - RISK:.1%} confidence"


def require_published(shipped: ArrayLike, published: ArrayLike) -> None:
    require_close("the bound that users are shown", shipped, published, relative=1e-12)


def models() -> list[MDP]:
    return [riverswim(4), three_state("bernoulli"), garnet(4, 2, 2, noise="bernoulli")]


@claim("Theorem: plans are optimistic whenever the true model is plausible", "tested")
def optimism(effort: Effort) -> str:
    horizon, variants, episodes = effort.size(10**5, 10**8), variants_of(Optimistic), 0
    for mdp in models():
        solution, (low, high) = solve(mdp), mdp.reward_range
        for algorithm in variants:
            if isinstance(algorithm, SpanBounded):
                algorithm = algorithm.model_copy(update={"span": solution.bias_span})
            covered = list(
                theorems.covered_episodes(unscored_job(algorithm, mdp, horizon, effort.seed))
            )
            require(bool(covered), f"the true model was never plausible to {algorithm}")
            for episode in covered:
                theorems.require_optimism(episode, (solution.gain[0] - low) / (high - low))
            episodes += len(covered)
    return (
        f"{len(variants)} variants x {len(models())} models x {horizon:,} steps, {episodes:,} "
        "episodes; up to the precision, plus the largest kappa for NOSS"
    )


@claim("Theorem: the span of EVI's values is at most the diameter", "tested")
def optimistic_span(effort: Effort) -> str:
    horizon, shares = effort.size(10**5, 10**8), []
    exact = [one for one in variants_of(Optimistic) if not isinstance(one, SpanBounded)]
    exact.remove(UCRL3(planner="noss"))
    for mdp in models():
        diameter = diameters(mdp).overall
        jobs = [unscored_job(algorithm, mdp, horizon, effort.seed) for algorithm in exact]
        jobs.append(replace(jobs[-1], rules=PlanningRules(damp_after=2, damping=0.5)))
        shares += [
            theorems.share_of_diameter("the span of the values", np.ptp(one.plan.values), diameter)
            for job in jobs
            for one in theorems.covered_episodes(job)
        ]
    return (
        f"{len(exact)} variants, damped and not, {len(shares):,} episodes with the true model "
        f"plausible; the span reaches {max(shares):.0%} of D"
    )


@claim("Theorem: the number of episodes is at most SA log(8T/SA)", "tested")
def episode_count(effort: Effort) -> str:
    horizons, variants = (12, 1000, effort.size(10**6, 10**8)), variants_of(Episodic)
    jobs = {
        unscored_job(algorithm, mdp, horizon, effort.seed): algorithm
        for algorithm in variants
        for mdp in models()
        for horizon in horizons
    }
    share = max(
        theorems.share_of_episode_bound(algorithm, job, RunFactory(job).start(0).finish().episodes)
        for job, algorithm in jobs.items()
    )
    return (
        f"{len(variants)} variants x {len(models())} models, T from 12 to {horizons[-1]:,}; base 2 "
        f"under the doubling rule; at most {share:.0%} of the bound"
    )


@claim("Theorem: UCB's pseudo-regret is at most 4 sqrt(2KT log(T/delta))", "sampled")
def ucb_regret(effort: Effort) -> str:
    mdp, runs = bandit(means=(0.2, 0.6, 0.7)), effort.size(150, 1000)
    times = [10**power for power in range(1, 1 + effort.size(5, 6))]
    regret = [one.pseudo_regret for one in play(UCB(), mdp, times, range(runs), effort.seed)]
    bound = manual.ucb_bound(3, times, DELTA)
    require_published(bounds.ucb_pseudo_regret(3, times, DELTA), bound)
    share = theorems.require_rarely_above(np.array(regret), bound, DELTA)
    return (
        f"3 arms, {runs} runs to T = {times[-1]:,}, where the bound is {bound[-1] / times[-1]:.0%} "
        f"of T; broken with probability <= {DELTA} ({CONFIDENCE}); runs reach {share:.0%} of it"
    )


@claim("Theorem: UCB1's expected pseudo-regret is within its logarithmic bound", "sampled")
def ucb1_regret(effort: Effort) -> str:
    mdp, runs, horizon = bandit(means=(0.2, 0.4, 0.7)), effort.size(300, 3000), 10**4
    gaps = solve(mdp).gaps.ravel()
    records = play(UCB1(), mdp, [horizon], range(runs), effort.seed)
    regret = np.array([record.pseudo_regret[-1] for record in records])
    bound, most = manual.ucb1_bound(gaps, horizon), gaps.max() * horizon
    require_published(bounds.ucb1_expected_regret(gaps, horizon), bound)
    theorems.require_mean_below(regret / most, bound / most)
    return (
        f"3 arms, {runs} runs of {horizon:,} steps ({CONFIDENCE}): mean {regret.mean():.0f}, "
        f"bound {bound:.0f}, worst possible {most:,.0f}"
    )


@claim("Theorem: UCRL2's regret is at most 34 DS sqrt(AT log(T/delta))", "sampled")
def ucrl2_regret(effort: Effort) -> str:
    """The first action is the bad one, and the bound is below what it would lose."""
    switch = MDP([[[1, 0], [0, 1]], [[0, 1], [1, 0]]], [[0.1, 0], [0.9, 0]], noise="bernoulli")
    cases = [(bandit(means=(0.1, 0.9)), 10**5), (switch, 10**6)]
    cases += [(riverswim(2, "bourel"), 3 * 10**7)] * effort.full
    runs, shares, of_horizon = 140, [], []
    for mdp, horizon in cases:
        times = [horizon // 100, horizon // 10, horizon]
        diameter, gain = max(1, diameters(mdp).overall), solve(mdp).gain[0]
        setting = mdp.states, mdp.actions, diameter, times, DELTA
        bound = manual.ucrl2_bound(*setting)
        require_published(bounds.ucrl2_regret(*setting), bound)
        require(bound[-1] < horizon * (gain - mdp.rewards[0, 0]), "no learner could break this")
        rewards = [one.reward for one in play(UCRL2(), mdp, times, range(runs), effort.seed)]
        shares.append(theorems.require_rarely_above(gain * np.array(times) - rewards, bound, DELTA))
        of_horizon.append(bound[-1] / horizon)
    return (
        f"{len(cases)} models x {runs} runs, with max(D, 1) and a bound of at most "
        f"{max(of_horizon):.0%} of T; broken with probability <= {DELTA} ({CONFIDENCE} each); runs "
        f"reach {max(shares):.1%} of it"
    )


@claim("Theorem: on the lower-bound MDP, every learner has the regret that it must", "sampled")
def unavoidable_regret(effort: Effort) -> str:
    """Each run has a model of its own, as the theorem averages over the hidden action."""
    size, horizon, runs = (10, 10, 20), 2000, effort.size(20, 200)
    seeds = np.random.default_rng(effort.seed).integers(2**32, size=runs).tolist()
    family = [(mdp, solve(mdp)) for mdp in (lower_bound(*size, horizon, seed) for seed in seeds)]
    bound, span = manual.lower_bound(*size, horizon), max(one.bias_span for _, one in family)
    require_published(bounds.unavoidable_regret(*size, horizon), bound)
    least = np.inf
    for algorithm in variants_of(Episodic):
        if not isinstance(algorithm, ColoredUCRL2):
            jobs = [
                Job(algorithm, mdp, solution.gaps, np.array([horizon]), DELTA, effort.seed)
                for mdp, solution in family
            ]
            records = [RunFactory(job).start(run).finish() for run, job in enumerate(jobs)]
            pseudo_regret = np.ravel([record.pseudo_regret for record in records])
            theorems.require_regret_above(pseudo_regret, bound, span)
            least = min(least, pseudo_regret.mean())
    return (
        f"S = A = 10, D = 20, T = {horizon:,}, {runs} runs of each episodic learner that is told "
        f"no colours ({CONFIDENCE} each): bound {bound:.1f}, least mean pseudo-regret {least:.0f}"
    )
