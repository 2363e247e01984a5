"""cvc5 answers again each question that z3 found unsatisfiable, and checks its own proof."""

import hashlib
import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from optimist_verification.claim import NotChecked, require
from optimist_verification.proofs.solver import TIMEOUT_MS, Undecided, on_unsat

QUESTIONS_PER_SESSION = 50
"""A solver slows as it keeps the terms of earlier questions."""
OPTIONS = {
    "produce-proofs": "true",
    "check-proofs": "true",
    "incremental": "true",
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
    session = _Session(cvc5)

    def confirm(problem: str) -> None:
        nonlocal session
        digest = hashlib.sha256(problem.encode()).digest()
        if digest not in confirmed:
            session.require_unsat(problem)
            confirmed.add(digest)
            if len(confirmed) % QUESTIONS_PER_SESSION == 0:
                session = _Session(cvc5)

    token = on_unsat.set(confirm)
    try:
        yield confirmed
    finally:
        on_unsat.reset(token)


class _Session:
    """One cvc5 solver. Starting it costs more than most questions do."""

    def __init__(self, cvc5: Any) -> None:
        self._solver = cvc5.Solver(cvc5.TermManager())
        for option, value in OPTIONS.items():
            self._solver.setOption(option, value)
        self._parser = cvc5.InputParser(self._solver)
        self._language = cvc5.InputLanguage.SMT_LIB_2_6
        self._send("(set-logic ALL)")

    def require_unsat(self, problem: str) -> None:
        answer = self._send(f"(push 1){problem}(check-sat)(pop 1)")
        require(answer != "sat", f"cvc5 satisfies what z3 found unsatisfiable: {problem}")
        if answer != "unsat":
            raise Undecided(f"cvc5 answered {answer!r}, which confirms nothing, to {problem}")

    def _send(self, commands: str) -> str:
        self._parser.setStringInput(self._language, commands, "z3")
        printed = ""
        while not (command := self._parser.nextCommand()).isNull():
            printed += command.invoke(self._solver, self._parser.getSymbolManager())
        return printed.strip()
