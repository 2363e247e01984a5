"""Sets that hold a single law, for learners that plan in one model."""

from dataclasses import dataclass

from optimist_core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Points:
    law: Floats  # [S, A, S]

    def maximum(self, values: Floats) -> Floats:
        """law·values, [S, A]."""
        return self.law @ values

    def maximiser(self, values: Floats) -> Floats:
        """The law itself."""
        return self.law
