"""Our computable reading of REGAL (Bartlett and Tewari 2009), after Ortner's 2015 tutorial.

The tutorial says: look for the optimistic model among those whose bias span is at most the true
one, and if that is unknown, guess it. It names no planner and no guess, so the sets (SCAL's), the
planner (ScOpt) and the guess are our choices. Nothing here was checked against REGAL's paper.
"""

from optimist_core.algorithms.regal import REGAL
from optimist_reference.learners import make_learner
from optimist_reference.learners.scal import bernstein_boxes
from optimist_reference.loop import EpisodicLearner, Statistics
from optimist_reference.planners.evi import Plan, PlausibleModels, Problem
from optimist_reference.planners.scopt import scopt
from optimist_reference.sets.box import Boxes


def guessed_span(time: int) -> int:
    """The least power of 2 that is at least t^(1/4), for rewards on the scale [0, 1]."""
    span = 1
    while span**4 < time:
        span *= 2
    return span


@make_learner.register(REGAL)
class REGALLearner(EpisodicLearner[REGAL, Boxes]):
    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[Boxes]:
        """SCAL's sets, which do not depend on the span."""
        return bernstein_boxes(statistics, time, self.task, self.algorithm.scale)

    def solve(self, problem: Problem[Boxes]) -> Plan:
        """ScOpt, under the guess for t_k."""
        return scopt(problem, guessed_span(problem.time))
