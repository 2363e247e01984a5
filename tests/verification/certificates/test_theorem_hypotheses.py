"""A certified run of UCRL2 meets the hypotheses of its theorem, and each breach is named."""

import numpy as np
import pytest
from flint import fmpq

from optimist_core.algorithms.ucrl import UCRL2
from optimist_core.environments import riverswim
from optimist_fast.simulation.episodic_runs import Run, RunFactory
from optimist_verification.certificates import certified_episodes, certify_run
from optimist_verification.certificates.theorem import Hypotheses, require_doubling
from optimist_verification.claim import Refuted
from optimist_verification.subjects import unscored_job


def job_of(**options):
    return unscored_job(UCRL2(**options), riverswim(3), horizon=5000, seed=0)


@pytest.mark.parametrize("radii", ["jaksch", "tutorial"])
def test_the_shipped_learner_meets_them(radii):
    assert certify_run(job_of(radii=radii)).meets_theorem


@pytest.mark.parametrize(
    "options",
    [
        {"radii": "laplace"},
        {"growth": 0.5},
        {"scale": 2},
        {"episodes": "vm"},
        {"known_rewards": True},
    ],
)
def test_other_options_are_outside_the_theorem(options):
    assert not certify_run(job_of(**options)).meets_theorem


@pytest.mark.parametrize(("growth", "fault"), [(0.9, "episode ended"), (1.1, "doubling allows")])
def test_another_episode_length_is_refuted(growth, fault):
    run = RunFactory(job_of(growth=growth)).start(0)
    with pytest.raises(Refuted, match=fault):
        list(certified_episodes(run, Hypotheses(run)))


def test_a_step_off_the_policy_is_refuted_even_in_the_last_episode(monkeypatch):
    honest = Run.episodes

    def with_a_stray_last_step(run):
        yield from honest(run)
        stray_pair = 1 - run.learner.plan.policy[0]
        run.simulator.counts[np.flatnonzero(run.job.mdp.outcomes.pair == stray_pair)[0]] += 1

    monkeypatch.setattr(Run, "episodes", with_a_stray_last_step)
    with pytest.raises(Refuted, match="where the policy has"):
        certify_run(job_of())


def test_an_episode_ends_only_at_the_pair_that_has_doubled():
    policy, before, played = np.array([0, 0]), np.array([[4], [4]]), np.array([[4], [3]])
    require_doubling(policy, before, played, ends_in=0)
    with pytest.raises(Refuted, match="after 3 of 4 plays"):
        require_doubling(policy, before, played, ends_in=1)


def test_the_precision_is_the_theorems():
    hypotheses, policy = Hypotheses(RunFactory(job_of()).start(0)), np.zeros(3, np.int64)
    hypotheses.begin_episode(100, policy, fmpq(101, 1000))
    with pytest.raises(Refuted, match="gains differ"):
        hypotheses.begin_episode(100, policy, fmpq(102, 1000))
