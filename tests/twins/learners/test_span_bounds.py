import numpy as np
import pytest

import optimist
from optimist import MDP
from optimist_fast.solvers.structure import is_weakly_communicating
from optimist_verification.replay import log_run, replay
from optimist_verification.subjects import unscored_job

KINDS = pytest.mark.parametrize("kind", [optimist.SCAL, optimist.SCALPlus])


@KINDS
def test_a_tight_bound_gives_randomised_policies_that_the_reference_replays(kind):
    log = log_run(unscored_job(kind(span=0.5), optimist.riverswim(3), 20_000, seed=0))
    plans = [episode.plan for episode in log.episodes.values()]
    assert max(np.ptp(plan.values) for plan in plans) == pytest.approx(0.5)
    assert any(
        (plan.mixing_chance[plan.mixing_action != plan.policy] > 0.05).any() for plan in plans
    )
    replay(log)


@KINDS
def test_a_bound_below_the_true_span_is_reported(kind):
    assert optimist.run(kind(span=6.32), "riverswim", horizon=10).caveats == ()
    assert "span 6.31032" in optimist.run(kind(span=6.3), "riverswim", horizon=10).caveats[0]


def test_the_span_bound_pays_where_the_diameter_is_infinite():
    scal, ucrl2 = (
        optimist.run(algorithm, "span-example:chance=0", horizon=10**7, runs=4)
        for algorithm in ("scal:span=2", "ucrl2")
    )
    assert scal.caveats == () != ucrl2.caveats
    assert 10 * scal.regret_interval()[1] < ucrl2.regret_interval()[0]


def test_weak_communication_allows_only_states_that_every_policy_leaves():
    must_leave = MDP([[[0.5, 0.5]], [[0, 1]]], [[0], [1]])
    may_stay = MDP([[[1, 0], [0, 1]], [[0, 1], [0, 1]]], [[0, 0], [1, 1]])
    assert is_weakly_communicating(must_leave)
    assert not is_weakly_communicating(may_stay)
    assert "not weakly" in optimist.run("scal:span=5", may_stay, horizon=10).caveats[0]
