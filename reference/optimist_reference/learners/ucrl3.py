"""UCRL3 (Bourel, Maillard and Talebi 2020): a time-uniform interval for each transition entry.

A probability λ is plausible for an entry with estimate p̂ from n ≥ 1 samples if both hold:

    C1 (Bernstein)       |p̂ − λ| ≤ √(2λ(1 − λ)·ℓ_n(d)/n) + ℓ_n(d)/(3n)
    C2 (sub-Gaussian)    −β_n(d/2)·√g(λ) ≤ p̂ − λ ≤ β_n(d/2)·√g̲(λ)

The authors' library puts g̲ on the other side of C2, where the set does not cover. That departure,
and the smaller ones in ℓ_n and d, are explained in docs/corrections.md.
"""

from collections.abc import Callable
from functools import lru_cache
from math import atanh, log, sqrt

import numpy as np

from optimist_core.algorithms.ucrl import UCRL3
from optimist_reference.learners import make_learner
from optimist_reference.loop import EpisodicLearner
from optimist_reference.planners.evi import Plan, Problem, evi
from optimist_reference.planners.noss import HandedOverPlan, evi_noss
from optimist_reference.sets.box import Boxes
from optimist_reference.sets.plausible import WHOLE_RANGE, PlausibleModels
from optimist_reference.statistics import Statistics

ETA = 1.12


def level(S: int, A: int, delta: float) -> float:
    """d. A pair spends 3d on its reward, and 2d on C1 and d on C2 for each next state."""
    return delta / (S * A * (3 + 3 * S))


def ell(n: int, d: float) -> float:
    """ℓ_n(d), the price of peeling n into blocks that grow by the factor η."""
    return ETA * log(log(ETA * n) * log(ETA**2 * n) / (log(ETA) ** 2 * d))


def beta(n: int, d: float) -> float:
    """β_n(d), from the method of mixtures."""
    return sqrt(2 * (1 + 1 / n) * log(sqrt(n + 1) / d) / n)


def g(p: float) -> float:
    """(1/2 − p)/log(1/p − 1), the sub-Gaussian constant of Bernoulli(p), with its limits."""
    if p in (0, 1):
        return 0
    if abs(p - 1 / 2) < 0.1:  # the same function, written without the 0/0
        return (1 - 2 * p) / (4 * atanh(1 - 2 * p)) if p != 1 / 2 else 1 / 4
    return (1 / 2 - p) / log((1 - p) / p)


def g_underline(p: float) -> float:
    """g̲, a smaller constant that is valid only for p̂ above p."""
    return g(p) if p < 1 / 2 else p * (1 - p)


def in_bernstein_set(p: float, estimate: float, n: int, d: float) -> bool:
    return abs(estimate - p) <= sqrt(2 * p * (1 - p) * ell(n, d) / n) + ell(n, d) / (3 * n)


def in_sub_gaussian_set(p: float, estimate: float, n: int, d: float) -> bool:
    return -sqrt(g(p)) <= (estimate - p) / beta(n, d / 2) <= sqrt(g_underline(p))


@lru_cache(maxsize=4096)
def interval(count: int, n: int, d: float) -> tuple[float, float]:
    """The ends of C1 ∩ C2. Each set is convex in λ and contains p̂, so bisection finds them."""
    estimate = count / n

    def plausible(p: float) -> bool:
        return in_bernstein_set(p, estimate, n, d) and in_sub_gaussian_set(p, estimate, n, d)

    return _outer_end(plausible, estimate, 0), _outer_end(plausible, estimate, 1)


def _outer_end(plausible: Callable[[float], bool], inner: float, outer: float) -> float:
    for _ in range(100):
        middle = (inner + outer) / 2
        inner, outer = (middle, outer) if plausible(middle) else (inner, middle)
    return outer


def reward_radius(variance: float, n: int, d: float) -> float:
    """The smaller of a Hoeffding and an empirical Bernstein radius."""
    return min(beta(n, d) / 2, sqrt(2 * variance * ell(n, d) / n) + 7 * ell(n, d) / (3 * n))


@make_learner.register(UCRL3)
class UCRL3Learner(EpisodicLearner[UCRL3, Boxes]):
    handovers = 0

    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[Boxes]:
        S, A = self.task.states, self.task.actions
        d = level(S, A, self.task.delta)
        radius, low, high = np.full((S, A), WHOLE_RANGE), np.zeros((S, A, S)), np.ones((S, A, S))
        for s, a in np.argwhere(statistics.visits):
            n = int(statistics.counts[s, a].sum())
            radius[s, a] = reward_radius(statistics.reward_variance[s, a], n, d)
            for x, count in enumerate(statistics.counts[s, a]):
                low[s, a, x], high[s, a, x] = interval(int(count), n, d)
        return PlausibleModels(statistics.reward_mean, radius, Boxes(low, high))

    def solve(self, problem: Problem[Boxes]) -> Plan:
        plan = evi_noss(problem) if self.algorithm.planner == "noss" else evi(problem)
        self.handovers += isinstance(plan, HandedOverPlan)
        return plan
