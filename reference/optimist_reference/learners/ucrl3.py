"""UCRL3 (Bourel, Maillard and Talebi 2020): the confidence sets of their section 3.1.

Their algorithm 4 is `loop`, the inner maximum is in `sets.box`, and the planner is in
`planners.noss` and `planners.evi`. A probability λ is plausible for an entry with estimate p̂ from
n ≥ 1 samples if both of these hold:

    C1 (Bernstein)       |p̂ − λ| ≤ √(2λ(1 − λ)·ℓ_n(d)/n) + ℓ_n(d)/(3n)
    C2 (sub-Gaussian)    −β_n(d/2)·√g(λ) ≤ p̂ − λ ≤ β_n(d/2)·√g̲(λ)

docs/corrections.md has the evidence for the departures. `ucrl3_forms` has the learner without them.
"""

from collections.abc import Callable
from functools import lru_cache
from math import atanh, log, sqrt

import numpy as np

from optimist_core.algorithms.ucrl import UCRL3
from optimist_reference.loop import EpisodicLearner, Statistics
from optimist_reference.planners.evi import WHOLE_RANGE, Plan, PlausibleModels, Problem, evi
from optimist_reference.planners.noss import HandedOverPlan, evi_noss
from optimist_reference.sets.box import Boxes
from optimist_reference.sets.scaling import stretched

ETA = 1.12
Ends = tuple[float, float]
Formulas = tuple[Callable[[float, int, float], float], Callable[[int, int, float], Ends]]


def level(S: int, A: int, delta: float) -> float:
    """d = δ₀/(SA) with δ₀ = δ/(3 + 3S). A pair spends 3d on its reward and 3d on each entry."""
    return delta / (S * A * (3 + 3 * S))


def ell(n: int, d: float) -> float:
    """ℓ_n(d), from peeling n into blocks that grow by the factor η.

    Departure: the paper has log n·log ηn, which leaves ℓ₁ undefined. Peeling gives log ηn·log η²n.
    """
    return ETA * log(log(ETA * n) * log(ETA**2 * n) / (log(ETA) ** 2 * d))


def beta(n: int, d: float) -> float:
    """β_n(d), from the method of mixtures (appendix A.1)."""
    return sqrt(2 * (1 + 1 / n) * log(sqrt(n + 1) / d) / n)


def g(p: float) -> float:
    """g(p) = (1/2 − p)/log(1/p − 1), with its limits at 0, 1/2 and 1 (appendix A.2)."""
    if p in (0, 1):
        return 0
    if abs(p - 1 / 2) < 0.1:  # the same function, written without the 0/0
        return (1 - 2 * p) / (4 * atanh(1 - 2 * p)) if p != 1 / 2 else 1 / 4
    return (1 / 2 - p) / log((1 - p) / p)


def g_underline(p: float) -> float:
    """g̲, a smaller constant that is valid only for p̂ above p."""
    return g(p) if p < 1 / 2 else p * (1 - p)


def in_bernstein_set(p: float, estimate: float, n: int, d: float) -> bool:
    """C1, the first inequality in the paper's C(s, a, s′)."""
    return abs(estimate - p) <= sqrt(2 * p * (1 - p) * ell(n, d) / n) + ell(n, d) / (3 * n)


def in_sub_gaussian_set(p: float, estimate: float, n: int, d: float) -> bool:
    """C2, the other two inequalities in the paper's C(s, a, s′).

    Departure: the paper has g̲ on the left and g on the right, and that set does not cover.
    Departure: it has β_n(d). Here each of the two sides gets d/2.
    """
    return -sqrt(g(p)) <= (estimate - p) / beta(n, d / 2) <= sqrt(g_underline(p))


@lru_cache(maxsize=4096)
def interval(count: int, n: int, d: float) -> Ends:
    """The ends of C1 ∩ C2. Each set is convex in λ and contains p̂, so bisection finds them.

    Departure: the paper's experiments raise the lower end when all n samples agree (appendix D).
    Its sets in section 3.1 have no such floor, and neither do these.
    """
    estimate = count / n

    def plausible(p: float) -> bool:
        return in_bernstein_set(p, estimate, n, d) and in_sub_gaussian_set(p, estimate, n, d)

    return outer_end(plausible, estimate, 0), outer_end(plausible, estimate, 1)


def outer_end(plausible: Callable[[float], bool], inner: float, outer: float) -> float:
    """The end of an interval that holds `inner`, on the side of `outer`."""
    for _ in range(100):
        middle = (inner + outer) / 2
        inner, outer = (middle, outer) if plausible(middle) else (inner, middle)
    return outer


def reward_radius(variance: float, n: int, d: float) -> float:
    """The radius bʳ, from a Hoeffding and an empirical Bernstein term.

    Departure: the paper prints the larger of the two. This is the smaller, as its 3d pays for both.
    """
    return min(beta(n, d) / 2, sqrt(2 * variance * ell(n, d) / n) + 7 * ell(n, d) / (3 * n))


class UCRL3Learner(EpisodicLearner[UCRL3, Boxes]):
    handovers = 0

    def formulas(self) -> Formulas:
        """The other forms replace these two."""
        return reward_radius, interval

    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[Boxes]:
        """Equation 1. An unvisited pair allows every reward and every law."""
        S, A, scale = self.task.states, self.task.actions, self.algorithm.scale  # 1 in the paper
        d, (radius_of, interval_of) = level(S, A, self.task.delta), self.formulas()
        radius, low, high = np.full((S, A), WHOLE_RANGE), np.zeros((S, A, S)), np.ones((S, A, S))
        for s, a in np.argwhere(statistics.visits):
            n = int(statistics.counts[s, a].sum())
            radius[s, a] = scale * radius_of(statistics.reward_variance[s, a], n, d)
            for x, count in enumerate(statistics.counts[s, a]):
                ends = interval_of(int(count), n, d)
                low[s, a, x], high[s, a, x] = stretched(ends, count / n, scale)
        return PlausibleModels(statistics.reward_mean, radius, Boxes(low, high))

    def solve(self, problem: Problem[Boxes]) -> Plan:
        """EVI-NOSS, as in algorithm 4, or plain EVI if that is asked for."""
        plan = evi_noss(problem) if self.algorithm.planner == "noss" else evi(problem)
        self.handovers += isinstance(plan, HandedOverPlan)
        return plan
