"""UCRL2 and UCRL3."""

from typing import Literal

from optimist_core.algorithms.base import Optimistic


class UCRL2(Optimistic):
    """L1 balls and extended value iteration."""

    name = "ucrl2"
    radii: Literal["jaksch", "tutorial", "laplace"] = "jaksch"


class UCRL3(Optimistic):
    """Time-uniform intervals for each entry, and adaptive support selection."""

    name = "ucrl3"
    planner: Literal["noss", "evi"] = "noss"
