"""Optimistic Q-learning."""

from typing import ClassVar

from optimist_core.algorithms.optimistic_q import OptimisticQ
from optimist_verification.learners.base import Evidence


class OptimisticQEvidence(Evidence[OptimisticQ]):
    other_variants = (
        OptimisticQ(discount=0.8, bonus=0.1),
        OptimisticQ(span=0.02),
        OptimisticQ(span=0.3),
    )
    pinned: ClassVar = {
        "optimistic-q": ((39551.715, 0, "4bb9b104bb02"), (72394.0, 0, "2f1d1f422db0"))
    }
