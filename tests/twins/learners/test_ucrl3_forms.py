"""UCRL3 as printed and as its authors ran it."""

from dataclasses import replace
from math import log, sqrt

import hypothesis
import numpy as np
import pytest
from tests.twins.test_pinned_runs import MODELS, fingerprint

import optimist
from optimist_core.errors import InputError
from optimist_core.task import PlanningRules
from optimist_reference.learners import ucrl3, ucrl3_forms
from optimist_reference.planners import one_unseen
from optimist_verification import published
from optimist_verification.claim import Effort, Refuted
from optimist_verification.claims import published as claims
from optimist_verification.claims.agreement import same_trajectory
from optimist_verification.subjects import unscored_job

FORMS = ("ucrl3:form=printed", "ucrl3:form=authors")
PINS = {
    "printed": ((42489.56, 45, "602c61dd5fce"), (76252.0, 68, "a1d8bfa0e42d")),
    "authors": ((43105.16, 35, "a9e16cd95200"), (77355.0, 69, "a4da3e65ea84")),
}


@pytest.mark.parametrize("form", PINS)
def test_the_trajectory_is_the_pinned_one(form):
    assert tuple(fingerprint(optimist.UCRL3(form=form), model) for model in MODELS) == PINS[form]


def test_the_printed_reward_radius_is_the_larger_term():
    n, d = 100, 1e-4
    hoeffding = sqrt(1.01 * log(sqrt(101) / d) / 200)
    bernstein = 7 * 1.12 * log(log(100) * log(112) / (log(1.12) ** 2 * d)) / 300
    assert hoeffding < bernstein == pytest.approx(ucrl3_forms.printed_reward_radius(0, n, d))


def test_only_the_authors_form_has_the_floor():
    assert ucrl3_forms.authors_interval(1, 1, 1e-4)[0] == 0.5
    assert ucrl3_forms.authors_interval(1, 2, 1e-4)[0] < 1e-3
    assert ucrl3_forms.printed_interval(1, 1, 1e-4)[0] < 1e-3


@pytest.mark.parametrize("form", PINS)
def test_the_twins_agree_with_a_scale_and_on_unfinished_plans(form):
    job = unscored_job(optimist.UCRL3(form=form, scale=0.3), optimist.make(MODELS[0]), 200, 0)
    same_trajectory(replace(job, rules=PlanningRules(max_sweeps=3)) if form == "authors" else job)


def test_results_and_methods_say_which_form_ran(tmp_path):
    results = optimist.experiment(["ucrl3", *FORMS], "riverswim", 100, 2, out=tmp_path / "out")
    assert ["do not cover" in " ".join(one.caveats) for one in results] == [False, True, True]
    text = optimist.methods(tmp_path / "out")
    for phrase in ("corrected confidence sets", "as the paper prints them", "the authors' code"):
        assert phrase in text


@pytest.mark.parametrize("form", FORMS)
def test_there_is_no_certificate(form):
    with pytest.raises(InputError, match="confidence sets that cover"):
        optimist.run(form, "riverswim", horizon=100, runs=1, certify=True)


def whole_support(noss, f):
    noss.extras = np.full_like(noss.extras, len(f))
    return noss.split(f)[0]


FAULTS = [
    (claims.uncovering_twins, ucrl3_forms, "authors_interval", ucrl3.interval),
    (claims.uncovering_twins, ucrl3_forms, "printed_reward_radius", ucrl3.reward_radius),
    (claims.uncovering_twins, one_unseen, "value_of_first_support", whole_support),
    (claims.uncovering_sets, claims, "variants_of", lambda *_, **__: [optimist.UCRL3()]),
    (claims.authors_form, optimist.UCRL3, "keeps_one_unseen_state", False),
    (
        claims.baselines,
        claims,
        "UCRL3_PAPER",
        [published.UCRL3_PAPER[0]._replace(model="riverswim")],
    ),
]


@pytest.mark.parametrize(
    ("claim", "owner", "name", "fault"), FAULTS, ids=[row[2] for row in FAULTS]
)
def test_the_claims_can_fail(claim, owner, name, fault, monkeypatch):
    monkeypatch.setattr(owner, name, fault)
    monkeypatch.setattr("optimist_verification.claim.PHASES", [hypothesis.Phase.generate])
    with pytest.raises(Refuted):
        claim.check(Effort())
