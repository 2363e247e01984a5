from typing import ClassVar

from optimist_core.algorithms.span_bounded import SCAL
from optimist_core.task import Task
from optimist_verification.certificates.samples import Sample
from optimist_verification.certificates.shapes import Definition, Sets, bernstein_sets, sizes
from optimist_verification.coverage.union_bounds import Cost, power_sum
from optimist_verification.learners.base import Evidence


class SCALEvidence(Evidence[SCAL]):
    pinned: ClassVar = {
        "scal:span=0.75": ((11153.48, 58, "0074302c6532"), (68605.0, 78, "52b5d53e7ac5"))
    }

    def definition(self, task: Task) -> Definition:
        S, A, delta = sizes(task)

        def sets(sample: Sample, t: int) -> Sets:
            b, n = (2 * S * A * t / delta).log(), sample.n
            return bernstein_sets(sample, 14 * b / n, 49 * b / (3 * max(1, n - 1)))

        return Definition(sets, depends_on_time=True, span=self.unit_span(task))

    def cost(self, task: Task) -> Cost:
        S, A, delta = sizes(task)
        interval = 3 * power_sum(49 / 9, 2 * S * A / delta, 2)
        return Cost(interval, interval * S)
