"""PMEVI-DT."""

import math
from typing import Any, ClassVar

from optimist_core.algorithms.pmevi import PMEVI
from optimist_core.task import Task
from optimist_reference.learners.pmevi import MitigatedProblem
from optimist_reference.planners.evi import Operator, Problem
from optimist_verification.learners.base import Evidence


class PMEVIEvidence(Evidence[PMEVI]):
    pinned: ClassVar = {"pmevi": ((35007.24, 58, "9aa647c897e5"), (73866.0, 77, "bd3f4f6bc1a4"))}

    def precision(self, time: int) -> float:
        return math.sqrt(math.log(max(time, 2)) / time)

    def operators(self, task: Task, problem: Problem[Any]) -> tuple[Operator, Operator]:
        """The reference's, which it builds from its own record of the steps."""
        assert isinstance(problem, MitigatedProblem)
        return problem.maximum, problem.project
