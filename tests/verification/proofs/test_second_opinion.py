"""cvc5 catches a wrong answer of z3's, and passes nothing that it has not seen."""

import sys

import pytest

from optimist_verification.claim import Claim, Effort, NotChecked, Refuted
from optimist_verification.claims import proofs, second_opinion
from optimist_verification.proofs import solver
from optimist_verification.proofs.any_size import paths, sweep
from optimist_verification.proofs.executor import explore, prove
from optimist_verification.proofs.reals import symbol
from optimist_verification.proofs.second_opinion import rechecked

x = symbol("x")


def test_each_kind_of_question_is_confirmed():
    with rechecked() as confirmed:
        explore(lambda: prove("it is signed", (x > 0) | (x <= 0)))
        explore(lambda: prove("a square is not negative", x * x >= 0))
        paths.verify(sweep.rows_fit)
    assert len(confirmed) == 3


def test_a_wrong_unsat_is_refuted(monkeypatch):
    monkeypatch.setattr(solver, "_is_satisfiable", lambda _: False)
    assert explore(lambda: prove("it is positive", x > 0)) == 1
    with pytest.raises(Refuted, match="cvc5 satisfies"), rechecked():
        explore(lambda: prove("it is positive", x > 0))


def test_without_cvc5_nothing_passes(monkeypatch):
    monkeypatch.setitem(sys.modules, "cvc5", None)
    with pytest.raises(NotChecked, match="cvc5 is not installed"):
        second_opinion.stopping_test.check(Effort(full=True))


def test_every_proof_is_checked_again():
    names = {name for name, value in vars(proofs).items() if isinstance(value, Claim)}
    assert names <= vars(second_opinion).keys()
