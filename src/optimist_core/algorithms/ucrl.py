"""UCRL2 and UCRL3."""

from typing import Literal

from optimist_core.algorithms import papers
from optimist_core.algorithms.base import Optimistic


class UCRL2(Optimistic):
    """L1 balls and extended value iteration."""

    name = "ucrl2"
    sources = (papers.UCRL2,)
    radii: Literal["jaksch", "tutorial", "laplace"] = "jaksch"
    """Those of the paper, of Ortner's tutorial, or of UCRL2-L."""


class UCRL3(Optimistic):
    """Time-uniform intervals for each entry, and adaptive support selection."""

    name = "ucrl3"
    sources = (papers.UCRL3,)
    planner: Literal["noss", "evi"] = "noss"
    """EVI-NOSS as in the paper, or plain extended value iteration."""
