"""UCRL2, UCRL3, UCRL2B and UCRL-mix."""

from typing import Literal

from optimist_core.algorithms.base import Optimistic
from optimist_core.task import PlanningRules


class UCRL2(Optimistic):
    """L1 balls and extended value iteration."""

    name = "ucrl2"
    sources = ("jaksch2010near",)
    radii: Literal["jaksch", "tutorial", "laplace"] = "jaksch"
    """Those of the paper, of Ortner's tutorial, or of UCRL2-L."""


class UCRL3(Optimistic):
    """Time-uniform intervals for each entry, and adaptive support selection."""

    name = "ucrl3"
    sources = ("bourel2020tightening",)
    planner: Literal["noss", "evi"] = "noss"
    """EVI-NOSS as in the paper, or plain extended value iteration."""

    @property
    def departure(self) -> str:
        return (
            "Our UCRL3 uses corrected confidence sets: the two sides of the sub-Gaussian interval "
            "are exchanged relative to the authors' code, whose intervals do not cover at their "
            "stated level, and that code's floor on the lower ends is omitted."
        )


class UCRL2B(Optimistic):
    """An empirical Bernstein interval for each entry."""

    name = "ucrl2b"
    sources = ("fruit2019improved",)

    def planning_rules(self, usual: PlanningRules) -> PlanningRules:
        """The aperiodicity transform applies from the first sweep."""
        return usual._replace(damp_after=0)


class UCRLMix(Optimistic):
    """This project's own learner: KL balls and reward bounds from martingales."""

    name = "ucrl-mix"
    growth = 0.5
