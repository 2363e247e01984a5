"""The secretary rule and its success probability."""

import math
from fractions import Fraction

import numpy as np
import pytest

from optimist_core.errors import InputError
from optimist_reference.secretary import secretary_best_cutoff, secretary_choice, secretary_success
from optimist_verification.claim import Effort, Refuted
from optimist_verification.claims import exact


@pytest.mark.parametrize(
    ("n", "cutoff", "success"),
    [(1, 0, 1), (2, 0, 0.5), (3, 1, 0.5), (10, 3, 0.3987), (100, 37, 0.371)],
)
def test_the_best_cutoff_and_its_success(n, cutoff, success):
    assert secretary_best_cutoff(n) == cutoff
    assert secretary_success(n, cutoff) == pytest.approx(success, abs=5e-5)


def test_the_best_cutoff_beats_all_others():
    for n in range(1, 60):
        successes = [secretary_success(n, cutoff) for cutoff in range(n)]
        assert secretary_best_cutoff(n) == successes.index(max(successes))


def test_the_default_rule_passes_over_n_by_e_and_tends_to_one_in_e():
    assert secretary_success(4) == Fraction(11, 24)
    assert secretary_success(100) == secretary_success(100, 36)
    assert all(secretary_success(n) > 1 / math.e for n in range(1, 200))
    assert secretary_success(5000) == pytest.approx(1 / math.e, abs=1e-4)


@pytest.mark.parametrize(
    ("scores", "cutoff", "taken"),
    [
        ([3, 1, 4, 9, 5], None, 2),
        (np.array([9, 1, 4, 3]), None, 3),
        ([2, 2, 3, 0], 1, 2),
        ([-1, 5], 0, 0),
    ],
)
def test_the_choice(scores, cutoff, taken):
    assert secretary_choice(scores, cutoff) == taken


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (secretary_success, (0,), "candidates should be greater than or equal to 1"),
        (secretary_success, (5, 5), "cutoff should be less than the 5 candidates, got 5"),
        (secretary_success, (5, -1), "cutoff should be greater than or equal to 0"),
        (secretary_best_cutoff, (10**9,), "candidates should be less than or equal to 5000"),
        (secretary_choice, ([],), "at least one candidate"),
        (secretary_choice, ([1, math.nan],), "scores should be a finite number"),
    ],
)
def test_bad_input_is_refused(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function(*arguments)


@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [
        ("secretary_success", lambda n, r: secretary_success(n, max(0, r - 1)), "counted"),
        ("secretary_best_cutoff", lambda n: math.floor(n / math.e), "n = 5: the best cut-off is 2"),
    ],
)
def test_the_claim_rejects_a_planted_fault(monkeypatch, name, fault, message):
    monkeypatch.setattr(exact, name, fault)
    with pytest.raises(Refuted, match=message):
        exact.all_orders.check(Effort())
