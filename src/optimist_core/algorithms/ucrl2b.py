"""UCRL2B."""

from optimist_core.algorithms.base import Optimistic
from optimist_core.task import PlanningRules


class UCRL2B(Optimistic):
    """An empirical Bernstein interval for each entry."""

    name = "ucrl2b"
    sources = (
        "Fruit, Pirotta and Lazaric (2019), "
        "Improved Analysis of UCRL2 with Empirical Bernstein Inequality",
    )

    def planning_rules(self, usual: PlanningRules) -> PlanningRules:
        """The aperiodicity transform applies from the first sweep."""
        return usual._replace(damp_after=0)
