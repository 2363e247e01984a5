"""One seed gives these numbers in every release.

A deliberate change needs an entry in the changelog. The pins are in each learner's evidence, and
a failure shows the new ones.
"""

import hashlib

import pytest

import optimist
from optimist_core.algorithms.base import Episodic, Stepwise
from optimist_fast.runner import run_factory
from optimist_verification.learners import evidence_for
from optimist_verification.replay import steps_of
from optimist_verification.subjects import unscored_job, variants_of

MODELS = ("riverswim:states=4", "garnet:states=7,actions=3,branching=3,noise=bernoulli")


def fingerprint(algorithm, environment):
    job = unscored_job(algorithm, optimist.make(environment), 10**5, seed=0)
    run = run_factory(job).start(0, traced=True)
    record = run.finish()
    digest = hashlib.sha256(steps_of(job, run.trace).astype("<f8").tobytes()).hexdigest()[:12]
    return round(float(record.reward[-1]), 3), record.episodes, digest


@pytest.mark.parametrize("algorithm", variants_of(Episodic) + variants_of(Stepwise), ids=str)
def test_the_trajectory_is_the_pinned_one(algorithm):
    played = tuple(fingerprint(algorithm, model) for model in MODELS)
    assert played == evidence_for(algorithm).pinned.get(str(algorithm)), played
