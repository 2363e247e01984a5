"""The learners that act at every step. With no episodes to replay, whole runs are compared."""

from dataclasses import replace
from itertools import product

import numpy as np

from optimist_core.algorithms.base import Algorithm, Stepwise
from optimist_core.environments import garnet, riverswim
from optimist_core.environments.examples import bandit, inventory, two_state
from optimist_fast.runner import run_factory
from optimist_verification.claim import Effort, claim
from optimist_verification.claims.agreement import same_trajectory
from optimist_verification.claims.long_runs import (
    SHORT,
    rarely_home,
    require_same_when_paused,
    require_wide_numbers,
    scored_job,
)
from optimist_verification.differential import bookkeeping
from optimist_verification.learners import evidence_for
from optimist_verification.subjects import unscored_job, variants_of


def _learners() -> list[Algorithm]:
    named = variants_of(Stepwise)
    return [*named, *(other for one in named for other in evidence_for(one).other_variants)]


@claim("Stepwise learners: one seed gives one trajectory in both twins", "tested")
def trajectories(effort: Effort) -> str:
    """On fixed seeds, as any tolerance has an edge, which a search would in the end find."""
    horizon, seeds = effort.size(1500, 30_000), range(effort.size(1, 3))
    models = [
        riverswim(4),
        garnet(4, 3, 2, noise="bernoulli"),
        inventory(capacity=3),
        two_state(),
        bandit(means=(0.3, 0.5, 0.5), law="binomial"),
    ]
    cases = list(product(_learners(), models, [horizon], seeds))
    for case in cases:
        same_trajectory(unscored_job(*case))
    return (
        f"{len(cases)} runs of {horizon:,} steps on fixed seeds, with unavailable actions, "
        "negative rewards, a periodic model and tied arms"
    )


@claim("Stepwise learners: steps follow the model's stream, and pauses change nothing", "tested")
def long_runs(effort: Effort) -> str:
    learners, horizons = variants_of(Stepwise), []
    for learner in learners:
        horizons.append(effort.size(2**22, 2**25) // evidence_for(learner).work_per_step)
        job = scored_job(learner, rarely_home(), horizons[-1], effort.seed)
        run = run_factory(job).start(0, traced=True)
        require_wide_numbers(run)
        run.finish()
        bookkeeping.require_stated_draws(job, 0, run.trace)
        require_same_when_paused(job, 10_007)
        require_same_when_paused(replace(job, times=np.array([SHORT])), 1)
    return f"{len(learners)} variants, for {min(horizons):,} to {max(horizons):,} steps"
