"""UCRL3 as its paper prints it, and as its authors' code runs it. Neither form's sets cover.

Each function here stands for the one with a like name in `ucrl3`. docs/reproduction.md compares
the three forms.
"""

from functools import lru_cache
from math import log, sqrt

import numpy as np

from optimist_core.algorithms.ucrl import UCRL3
from optimist_core.task import Task
from optimist_reference.learners import make_learner, ucrl3
from optimist_reference.learners.ucrl3 import ETA, UCRL3Learner, beta, g, g_underline, outer_end
from optimist_reference.planners.evi import Plan, Problem
from optimist_reference.planners.one_unseen import evi_with_one_unseen_state
from optimist_reference.sets.box import Boxes


def printed_ell(n: int, d: float) -> float:
    """ℓ_n(d) of section 3.1, for n ≥ 2. Departure: at n = 1 we drop the bounds that contain it."""
    return ETA * log(log(n) * log(ETA * n) / (log(ETA) ** 2 * d))


def in_printed_sub_gaussian_set(p: float, estimate: float, n: int, d: float) -> bool:
    """The last two inequalities of C(s, a, s′), with g̲ on the left."""
    return -sqrt(g_underline(p)) <= (estimate - p) / beta(n, d) <= sqrt(g(p))


def in_printed_bernstein_set(p: float, estimate: float, n: int, d: float) -> bool:
    """The first inequality of C(s, a, s′)."""
    if n == 1:
        return True
    ell = printed_ell(n, d)
    return abs(estimate - p) <= sqrt(2 * p * (1 - p) * ell / n) + ell / (3 * n)


@lru_cache(maxsize=4096)
def printed_interval(count: int, n: int, d: float) -> tuple[float, float]:
    """The ends of C(s, a, s′)."""

    def plausible(p: float) -> bool:
        case = p, count / n, n, d
        return in_printed_bernstein_set(*case) and in_printed_sub_gaussian_set(*case)

    return outer_end(plausible, count / n, 0), outer_end(plausible, count / n, 1)


def printed_reward_radius(variance: float, n: int, d: float) -> float:
    """bʳ, the larger of the two terms."""
    if n == 1:
        return beta(n, d) / 2
    ell = printed_ell(n, d)
    return max(beta(n, d) / 2, sqrt(2 * variance * ell / n) + 7 * ell / (3 * n))


@lru_cache(maxsize=4096)
def authors_interval(count: int, n: int, d: float) -> tuple[float, float]:
    """Their code has our ℓ_n and our d/2, the printed sides, and the floor of appendix D.

    The appendix prints the floor as (1/2)ⁿ for n > 1, and the code has (1/2)^(1/n) for n ≥ 1.
    """

    def plausible(p: float) -> bool:
        case = p, count / n, n
        return ucrl3.in_bernstein_set(*case, d) and in_printed_sub_gaussian_set(*case, d / 2)

    low, high = outer_end(plausible, count / n, 0), outer_end(plausible, count / n, 1)
    return max(low, (1 / 2) ** (1 / n)) if count == n else low, high


class PrintedLearner(UCRL3Learner):
    def formulas(self) -> ucrl3.Formulas:
        return printed_reward_radius, printed_interval


class AuthorsLearner(UCRL3Learner):
    def formulas(self) -> ucrl3.Formulas:
        return ucrl3.reward_radius, authors_interval

    def precision(self, time: int) -> float:
        """Their code has 1/t, where algorithm 4 has 1/√t."""
        return 1 / time

    def solve(self, problem: Problem[Boxes]) -> Plan:
        if self.algorithm.planner == "noss":
            return evi_with_one_unseen_state(problem)
        return super().solve(problem)


@make_learner.register
def build(algorithm: UCRL3, task: Task, rng: np.random.Generator) -> UCRL3Learner:
    forms = {"corrected": UCRL3Learner, "printed": PrintedLearner, "authors": AuthorsLearner}
    return forms[algorithm.form](algorithm, task, rng)
