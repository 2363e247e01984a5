"""Published theorems, as checks on runs of the fast twin. Each raises Refuted on a breach."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from optimist_core.algorithms.base import Algorithm, Episodic, Optimistic
from optimist_core.arrays import Floats
from optimist_core.job import Job, Record
from optimist_core.mdp import MDP
from optimist_fast.runner import run_factory
from optimist_fast.simulation.episodic_runs import Run, RunFactory
from optimist_fast.solvers.optimal import solve
from optimist_verification import manual
from optimist_verification.binomial import clopper_pearson
from optimist_verification.certificates import Episode, certified_episodes
from optimist_verification.claim import require
from optimist_verification.sets.protocol import contains

RISK = 1e-3
"""The probability that a sampled check passes although its statement is false."""
ROUNDING = 1e-9


def covered_episodes(job: Job) -> Iterator[Episode]:
    """The episodes of one run in which the true model is plausible."""
    run, (low, high) = RunFactory(job).start(0), job.mdp.reward_range
    rewards, bias = (job.mdp.rewards - low) / (high - low), solve(job.mdp).bias / (high - low)
    for episode in certified_episodes(run):
        if _is_plausible(run, episode, rewards, bias):
            yield episode


def _is_plausible(run: Run, episode: Episode, rewards: Floats, bias: Floats) -> bool:
    """For a learner with a bonus in place of sets: whether that covers its error on the bias."""
    algorithm, mdp, models = run.job.algorithm, run.job.mdp, episode.models
    error = rewards - models.reward_centre
    if isinstance(algorithm, Optimistic) and not algorithm.has_sets:
        error += (mdp.transitions @ bias).reshape(error.shape) - models.transitions.maximum(bias)
        return bool(np.all((error <= models.reward_radius)[mdp.available]))
    statistics = run.learner.statistics
    owner = np.repeat(np.arange(mdp.available.size), np.diff(statistics.first))
    truth = mdp.transitions.toarray()[owner, statistics.successor]
    return all(
        abs(error.flat[pair]) <= models.reward_radius.flat[pair]
        and contains(run.learner.models.transitions, statistics, truth, pair)
        for pair in np.flatnonzero(statistics.visits).tolist()
    )


def require_optimism(episode: Episode, optimal_gain: float) -> None:
    """The gain is for rewards on the scale [0, 1]."""
    promised, allowed = episode.plan.gains.min(), float(episode.certificate.allowed)
    require(
        promised + allowed >= optimal_gain - ROUNDING,
        f"at step {episode.time} the plan promises {promised}, more than {allowed} below the "
        f"optimal gain {optimal_gain}",
    )


def share_of_diameter(what: str, span: float, diameter: float) -> float:
    require(span <= diameter * (1 + ROUNDING), f"{what} is {span}, above the diameter {diameter}")
    return span / diameter if diameter else 0.0


def share_of_episode_bound(algorithm: Episodic, job: Job, episodes: int) -> float:
    """At most SA·log_b(8T/SA) for T ≥ SA, if an episode ends with a count grown by the factor b."""
    pairs = job.mdp.available.size
    visits = np.arange(1, 1000)
    base = np.min(1 + manual.episode_budget(algorithm.name, visits) / visits)
    bound = pairs * math.log(8 * job.task.horizon / pairs, base)
    require(episodes <= bound, f"{algorithm} had {episodes} episodes, above {bound:.1f}")
    return episodes / bound


def play(algorithm: Algorithm, mdp: MDP, times: list[int], runs: range, seed: int) -> list[Record]:
    """At δ = 0.05."""
    factory = run_factory(Job(algorithm, mdp, solve(mdp).gaps, np.array(times), 0.05, seed))
    return [factory.start(index).finish() for index in runs]


def require_rarely_above(regret: Floats, bound: Floats, delta: float) -> float:
    """`regret` is [runs, times]. Returns the largest share of the bound that a run reached."""
    breaches = int(np.any(regret > bound, axis=1).sum())
    rate = clopper_pearson(breaches, len(regret), RISK)[1]
    require(
        rate <= delta, f"{breaches} of {len(regret)} runs broke the bound: a rate of {rate:.3f}"
    )
    return float(np.max(regret / bound))


def require_mean_below(shares: Floats, limit: float) -> None:
    """For independent numbers in [0, 1], by Hoeffding's bound exp(−n·kl(mean, limit))."""
    mean = float(np.mean(shares))
    divergence = special.rel_entr([mean, 1 - mean], [limit, 1 - limit]).sum()
    require(
        mean < limit and len(shares) * divergence >= -math.log(RISK),
        f"{len(shares)} runs with mean {mean:.6g} do not show an expectation below {limit:.6g}",
    )


def require_regret_above(pseudo_regret: Floats, bound: float, bias_span: float) -> None:
    """Expected regret is at least expected pseudo-regret less the bias span. Cutting each run off
    at four times what is needed can only lower the mean, and makes a few runs enough."""
    cut = 4 * (bound + bias_span)
    require_mean_below(1 - np.minimum(1, pseudo_regret / cut), 3 / 4)
