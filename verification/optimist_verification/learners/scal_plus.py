from typing import ClassVar

from optimist_core.algorithms.span_bounded import SCALPlus
from optimist_core.task import Task
from optimist_fast.learners.scal_plus import Attracted
from optimist_fast.statistics import Statistics
from optimist_reference.sets.point import Points
from optimist_verification.certificates.samples import Sample
from optimist_verification.certificates.shapes import Definition, OneLaw, Sets, sizes, within
from optimist_verification.coverage.union_bounds import Cost, Part, power_sum
from optimist_verification.learners.base import Evidence
from optimist_verification.sets import dense, spread


class SCALPlusEvidence(Evidence[SCALPlus]):
    pinned: ClassVar = {
        "scal-plus:span=0.75": ((12588.24, 48, "f3598546d3b2"), (76522.0, 71, "ff3bce85e183"))
    }

    def definition(self, task: Task) -> Definition:
        (S, A, delta), c = sizes(task), self.unit_span(task)

        def sets(sample: Sample, t: int) -> Sets:
            n, n_plus = sample.n, max(1, sample.n)
            bonus = (c + 1) * ((20 * S * A * n_plus / delta).log() / n_plus).sqrt() + c / (n + 1)
            counts = sample.counts | {0: sample.counts.get(0, 0) + 1}
            return within(sample.mean, bonus), OneLaw(sample._replace(counts=counts).law)

        return Definition(sets, span=c, bonus=True)

    def cost(self, task: Task) -> Cost:
        """In place of a set of laws, the one number (p̂ − p)·h*."""
        S, A, delta = sizes(task)
        interval = 2 * power_sum(2, 20 * S * A / delta, 1)
        return Cost(interval, interval)

    def sets_to_cover(self) -> list[tuple[SCALPlus, Part]]:
        """With next to no span, the bonus is an interval for the reward."""
        return [(SCALPlus(span=1e-9), "reward")]


@dense.register
def _attracted(laws: Attracted, statistics: Statistics, states: int) -> Points:
    samples = spread(statistics.samples.astype(float), 0 * laws.sample_weight, statistics, states)
    samples[..., 0] += 1
    return Points(samples * laws.sample_weight.reshape(states, -1, 1))
