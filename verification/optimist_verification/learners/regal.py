"""Our reading of REGAL: SCAL's sets, under a span that depends on the time."""

from typing import ClassVar

from flint import fmpq

from optimist_core.algorithms.regal import REGAL
from optimist_core.algorithms.span_bounded import SCAL
from optimist_core.task import Task
from optimist_verification.certificates.shapes import Definition
from optimist_verification.coverage.union_bounds import Cost, Part
from optimist_verification.learners.base import Evidence
from optimist_verification.learners.scal import SCALEvidence

SAME_SETS = SCALEvidence(SCAL(span=1))


def guess(time: int) -> fmpq:
    """2^⌈log₂(t)/4⌉."""
    return fmpq(2 ** (((int(time) - 1).bit_length() + 3) // 4))


class REGALEvidence(Evidence[REGAL]):
    pinned: ClassVar = {"regal": ((37901.24, 57, "a3ce618c629e"), (68605.0, 78, "52b5d53e7ac5"))}

    def span_at(self, task: Task, time: int) -> float:
        return float(guess(time))

    def definition(self, task: Task) -> Definition:
        return SAME_SETS.definition(task)._replace(span=guess)

    def cost(self, task: Task) -> Cost:
        return SAME_SETS.cost(task)

    def sets_to_cover(self) -> list[tuple[REGAL, Part]]:
        """SCAL's evidence covers them, and the certificates show that they are the same."""
        return []
