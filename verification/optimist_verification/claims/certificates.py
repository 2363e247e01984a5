"""Plans and sets of the fast twin, checked in exact arithmetic."""

import contextlib
from dataclasses import replace
from itertools import product

import numpy as np

from optimist_core.algorithms.base import Optimistic
from optimist_core.environments import garnet, riverswim
from optimist_core.environments.examples import three_state
from optimist_core.errors import PlanningError
from optimist_core.rounding import upper_bound_text
from optimist_core.task import PlanningRules, Task
from optimist_reference.planners.scopt import MixedPlan
from optimist_verification.certificates import Episode, certify_run
from optimist_verification.certificates.occupancy import optimistic_gain
from optimist_verification.certificates.plans import Checker
from optimist_verification.certificates.snapshots import certify_snapshot
from optimist_verification.claim import Effort, claim, for_all, require
from optimist_verification.differential.strategies import Snapshot, snapshots
from optimist_verification.subjects import unscored_job, variants_of

LATEST = 10**10
"""Much later, UCRL2B's precision of 1/t is finer than floating point can plan to."""
SOLVER_ERROR = 1e-6


@claim("Certificates: every plan of whole runs has a bounded shortfall", "certified")
def whole_runs(effort: Effort) -> str:
    horizon, variants = effort.size(10**5, 10**8), variants_of(Optimistic)
    models = [riverswim(), three_state("bernoulli")]
    models += [garnet(30, 3, 4, noise="bernoulli")] * effort.full
    episodes, exact, noss = 0, [0.0], [0.0]
    for algorithm, mdp in product(variants, models):
        job = unscored_job(algorithm, mdp, horizon, effort.seed)
        summary = certify_run(job)
        episodes += summary.episodes
        (noss if Checker(algorithm, job.task).definition.noss else exact).append(summary.shortfall)
    return (
        f"{len(variants)} variants x {len(models)} models x {horizon:,} steps: the sets, gain and "
        f"policy of {episodes:,} episodes. Without NOSS each plan is within its precision. With "
        "NOSS each pair is also allowed its own kappa. The largest shortfalls certified are "
        f"{upper_bound_text(max(exact))} and {upper_bound_text(max(noss))} a step"
    )


@claim("Certificates: sets are rounded outward and plans hold, at any counts", "certified")
def generated_statistics(effort: Effort) -> str:
    variants, plans, tried = variants_of(Optimistic), 0, 0

    def check(snapshot: Snapshot) -> None:
        nonlocal plans, tried
        rules = PlanningRules(damp_after=30, hand_over_after=1000, max_sweeps=10_000)
        snapshot = replace(snapshot.with_rules(rules), time=min(snapshot.time, LATEST))
        for algorithm in variants:
            tried += 1
            with contextlib.suppress(PlanningError):
                certify_snapshot(algorithm, snapshot)
                plans += 1

    for_all(snapshots(), check, effort.size(40, 2000), effort.seed)
    require(2 * plans > tried, f"only {plans} of {tried} problems gave a plan")
    return (
        f"{len(variants)} variants, {plans:,} plans on 1 to 7 states, counts from 0 to 1e12 "
        f"({tried - plans} more problems gave none in 10,000 sweeps)"
    )


def late_snapshot(rng: np.random.Generator) -> Snapshot:
    """Wide sets at a late time, so that the planner is precise and the sets' shape matters."""
    shape = int(rng.integers(2, 7)), int(rng.integers(1, 4))
    visits = rng.choice([0, 1000, 30_000], shape, p=[0.05, 0.35, 0.6])
    counts = rng.multinomial(visits, rng.dirichlet(np.full(shape[0], 0.5), shape))
    mean = 0.6 * rng.random(shape) * (visits > 0)
    task = Task(np.ones(shape, bool), (0, 1), 0.05, 2 * LATEST)
    return Snapshot(task, counts, mean, mean * (1 - mean), LATEST)


def require_same_gain(algorithm: Optimistic, task: Task, episode: Episode) -> None:
    """The program knows no span bound, so where that binds it may only be higher."""
    models, plan = episode.models, episode.plan
    if not algorithm.has_sets:
        models = replace(models, reward_cap=np.inf)
    gain = optimistic_gain(models.optimistic_rewards, models.transitions, task.available)
    low, high = map(float, episode.certificate.gain)
    high = np.inf if isinstance(plan, MixedPlan) and plan.mixing_chance.any() else high
    require(
        low - SOLVER_ERROR <= gain <= high + SOLVER_ERROR,
        f"{algorithm}: the program gives {gain}, outside the bracket [{low}, {high}]",
    )


@claim("Certificates: optimistic gains equal the program over occupancy measures", "tested")
def occupancy_measures(effort: Effort) -> str:
    rng, variants = np.random.default_rng(effort.seed), variants_of(Optimistic)
    widths = []
    for algorithm in variants * effort.size(4, 100):
        snapshot = late_snapshot(rng)
        episode = certify_snapshot(algorithm, snapshot)
        require_same_gain(algorithm, snapshot.task, episode)
        widths.append(float(episode.certificate.gain.high - episode.certificate.gain.low))
    return (
        f"{len(variants)} variants, {len(widths):,} problems on 2 to 6 states: within "
        f"{SOLVER_ERROR:g} of brackets of median width {np.median(widths):.0e}; only from below "
        "where a span bound binds"
    )
