"""What the learners that plan with ScOpt share."""

from typing import TypeVar

from optimist_core.algorithms.span_bounded import SpanBounded
from optimist_reference.loop import EpisodicLearner
from optimist_reference.planners.evi import Plan, Problem, Sets
from optimist_reference.planners.scopt import scopt

Variant = TypeVar("Variant", bound=SpanBounded)


class SpanBoundedLearner(EpisodicLearner[Variant, Sets]):
    @property
    def span(self) -> float:
        """c, for rewards on the scale [0, 1]."""
        low, high = self.task.reward_range
        return self.algorithm.span / (high - low)

    def solve(self, problem: Problem[Sets]) -> Plan:
        """ScOpt takes the place of extended value iteration."""
        return scopt(problem, self.span)
