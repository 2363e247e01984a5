"""One seed gives these numbers in every release.

A deliberate change needs an entry in the changelog. Run this file to write the pins again.
"""

import hashlib
import json
from pathlib import Path

import pytest

import optimist
from optimist_core.algorithms.base import Episodic
from optimist_fast.runner import run_factory
from optimist_verification.replay import steps_of
from optimist_verification.subjects import unscored_job, variants_of

PINS = Path(__file__).with_name("pinned_runs.json")
MODELS = ("riverswim:states=4", "garnet:states=7,actions=3,branching=3,noise=bernoulli")


def fingerprint(algorithm, environment):
    job = unscored_job(algorithm, optimist.make(environment), 10**5, seed=0)
    run = run_factory(job).start(0, traced=True)
    record = run.finish()
    digest = hashlib.sha256(steps_of(job, run.trace).astype("<f8").tobytes()).hexdigest()[:12]
    return f"reward {record.reward[-1]:.3f}, {record.episodes} episodes, steps {digest}"


@pytest.mark.parametrize("algorithm", variants_of(Episodic), ids=str)
def test_the_trajectory_is_the_pinned_one(algorithm):
    pinned = json.loads(PINS.read_text())[str(algorithm)]
    assert [fingerprint(algorithm, model) for model in MODELS] == pinned


if __name__ == "__main__":
    pins = {
        str(one): [fingerprint(one, model) for model in MODELS] for one in variants_of(Episodic)
    }
    PINS.write_text(json.dumps(pins, indent=2) + "\n")
