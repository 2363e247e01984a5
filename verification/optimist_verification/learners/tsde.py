"""TSDE. Its posterior and its planner are PSRL's, so only the ends of its episodes are new."""

from typing import ClassVar

from optimist_core.algorithms.tsde import TSDE
from optimist_verification.learners.base import Evidence


class TSDEEvidence(Evidence[TSDE]):
    precision_power = 1
    pinned: ClassVar = {"tsde": ((43118.395, 539, "37a1275873d1"), (77655.0, 826, "cf116b35446d"))}
