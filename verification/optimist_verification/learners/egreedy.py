from optimist_core.algorithms.bandits import EpsilonGreedy
from optimist_core.solution import Solution
from optimist_verification.learners.base import Evidence


class EpsilonGreedyEvidence(Evidence[EpsilonGreedy]):
    other_variants = (EpsilonGreedy(schedule="decaying", c=1, d=0.3),)  # decays within a short run

    @property
    def sublinear(self) -> bool:
        return self.algorithm.schedule == "decaying"

    def suited_to(self, solution: Solution) -> EpsilonGreedy:
        if self.algorithm.schedule == "constant":
            return self.algorithm
        smallest_gap = float(solution.gaps[solution.gaps > 0].min())
        return self.algorithm.model_copy(update={"d": round(smallest_gap, 12)})
