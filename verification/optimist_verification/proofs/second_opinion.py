"""cvc5 answers again each question that z3 found unsatisfiable, and checks its own proof."""

import hashlib
import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from optimist_verification.claim import NotChecked, Refuted
from optimist_verification.proofs.solver import TIMEOUT_MS, Undecided, on_unsat

OPTIONS = {
    "produce-proofs": "true",
    "check-proofs": "true",
    "incremental": "false",
    "tlimit-per": str(TIMEOUT_MS),
}


@contextmanager
def rechecked() -> Iterator[set[bytes]]:
    """While this lasts, cvc5 must agree with every `unsat`. Yields the digests of the questions."""
    try:
        cvc5 = importlib.import_module("cvc5")
    except ImportError:
        raise NotChecked("cvc5 is not installed: pip install cvc5") from None
    confirmed: set[bytes] = set()

    def confirm(problem: str) -> None:
        digest = hashlib.sha256(problem.encode()).digest()
        if digest not in confirmed:
            _require_unsat(cvc5, problem)
            confirmed.add(digest)

    token = on_unsat.set(confirm)
    try:
        yield confirmed
    finally:
        on_unsat.reset(token)


def _require_unsat(cvc5: Any, problem: str) -> None:
    solver = cvc5.Solver(cvc5.TermManager())
    for option, value in OPTIONS.items():
        solver.setOption(option, value)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic ALL){problem}", "z3")
    while not (command := parser.nextCommand()).isNull():
        if complaint := command.invoke(solver, parser.getSymbolManager()):
            raise Undecided(f"cvc5 could not read a question: {complaint}")
    answer = solver.checkSat()
    if answer.isSat():
        raise Refuted(f"cvc5 satisfies what z3 found unsatisfiable: {problem}")
    if not answer.isUnsat():
        raise Undecided(f"cvc5 answered {answer}, which confirms nothing, to {problem}")
