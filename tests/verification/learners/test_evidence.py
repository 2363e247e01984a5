"""Every algorithm has its evidence, and users' own algorithms find theirs."""

import pytest

import optimist
from optimist_core.algorithms.base import Algorithm
from optimist_verification.learners import evidence_for
from optimist_verification.learners.base import Evidence
from optimist_verification.subjects import unscored_job, variants_of


@pytest.mark.parametrize("algorithm", variants_of(Algorithm), ids=str)
def test_every_algorithm_has_evidence_that_suits_its_traits(algorithm):
    evidence = evidence_for(algorithm)
    task = unscored_job(algorithm, optimist.bandit(means=(0.2, 0.7)), 10, seed=0).task
    assert type(evidence) is not Evidence
    assert (evidence.definition(task) is not None) == algorithm.maximises_gain


def test_a_subclass_has_the_evidence_of_its_parent():
    class Mine(optimist.UCRL2B):
        pass

    assert evidence_for(Mine()).precision(100) == 0.01


def test_an_own_radius_has_the_usual_rules():
    evidence = evidence_for(optimist.L1Radius(lambda n, t, S, A, delta: 1.0))
    assert evidence.precision(100) == 0.1
    assert evidence.budget([0, 9]).tolist() == [1, 9]
