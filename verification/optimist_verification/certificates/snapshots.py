"""Certify a plan made from given statistics, which reaches counts that no short run does."""

import numpy as np

from optimist_core.algorithms.base import Algorithm
from optimist_verification.certificates import Episode
from optimist_verification.certificates.numbers import rational
from optimist_verification.certificates.plans import Checker
from optimist_verification.certificates.samples import Pair, Sample
from optimist_verification.differential.conversion import models_of, plan_of, run_at
from optimist_verification.differential.strategies import Snapshot


def samples_of(snapshot: Snapshot) -> dict[Pair, Sample]:
    return {
        (s, a): Sample(
            {x: count for x, count in enumerate(snapshot.counts[s, a].tolist()) if count},
            rational(snapshot.reward_mean[s, a]),
            rational(snapshot.reward_variance[s, a]),
        )
        for s, a in np.argwhere(snapshot.task.available).tolist()
    }


def certify_snapshot(algorithm: Algorithm, snapshot: Snapshot) -> Episode:
    run = run_at(algorithm, snapshot)
    time = next(run.episodes())
    models, plan = models_of(run.learner), plan_of(run.learner)
    certificate = Checker(algorithm, snapshot.task).certify(
        samples_of(snapshot), time, models, plan
    )
    return Episode(time, models, plan, certificate)
