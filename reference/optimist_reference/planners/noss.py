"""NOSS and EVI-NOSS (Bourel, Maillard and Talebi 2020, section 3.2).

Let f = u − min u. For a pair with the box [low, high] and a set X of next states, equation 2 is

    F(X) = max Σ_{x ∈ X} q(x)·f(x)    subject to    low ≤ q ≤ high on X,    Σ_{x ∈ X} q(x) ≤ 1.

NOSS (algorithm 2) starts X from the successors seen and a maximiser of f, and adds the best
remaining state while F(Xᶜ) ≥ min(κ, F(X)). X is thus the successors seen and the m best unseen
states. The result is optimistic only up to κ (lemma 2):

    F(X) ≤ the maximum over the box ≤ F(X) + F(Xᶜ).
"""

import cvxpy as cp
import numpy as np

from optimist_core.arrays import Flags, Floats, Integers
from optimist_reference.planners.evi import Plan, Problem, evi, iterate
from optimist_reference.sets.box import Boxes
from optimist_reference.sets.program import LinearProgram, as_rows

GAMMA = 10


class HandedOverPlan(Plan):
    """Made by plain EVI, after EVI-NOSS did not stop."""


def evi_noss(problem: Problem[Boxes]) -> Plan:
    """Algorithm 3: value iteration with F(X) as its inner maximum.

    Departure: it prints a maximum over the laws that vanish outside X, and a box may hold none. We
    take equation 2, which allows a mass below 1.
    Departure: it need not stop, so after 10,000 sweeps plain EVI plans the episode instead.
    """
    noss = Noss(problem)
    plan = iterate(problem, noss.maximum, problem.rules.hand_over_after)
    return plan or HandedOverPlan(**vars(evi(problem)))


class Noss:
    """The supports of all pairs during one planning call."""

    def __init__(self, problem: Problem[Boxes]) -> None:
        boxes = problem.models.transitions
        self.guard = problem.rules.noss_guard
        self.visits = problem.statistics.visits
        self.seen = problem.statistics.counts > 0
        self.extras: Integers = np.where(self.visits == 0, len(self.seen), 0)  # m
        # An unseen state has low = 0, so a weight of 0 is enough to leave it out of X.
        self.inside = _partial_laws(boxes.low, boxes.high)
        self.outside = _partial_laws(np.zeros_like(boxes.low), boxes.high)

    def maximum(self, f: Floats) -> Floats:
        """Algorithm 2: grow each support until it is accepted, and return F(X), [S, A].

        Departure: within a planning call, a pair's m never decreases. Chosen afresh at each sweep,
        it can cycle and keep the iteration from stopping. An unvisited pair has all states in X.
        """
        sees_a_maximiser = (self.seen & (f >= f.max() - self.guard)).any(axis=2)
        self.extras = np.maximum(self.extras, np.where(sees_a_maximiser, 0, 1))
        while True:
            kept, left_out = self.split(f)
            too_small = self.too_much_left_out(f, kept, left_out)
            if not too_small.any():
                return kept
            self.extras = self.extras + too_small

    def support(self, f: Floats) -> Flags:
        """X for each pair, [S, A, S]."""
        best_first = np.argsort(-f)
        place_among_unseen = np.empty(self.seen.shape, dtype=np.int64)
        place_among_unseen[..., best_first] = np.cumsum(~self.seen[..., best_first], axis=2)
        return self.seen | (place_among_unseen <= self.extras[..., np.newaxis])

    def split(self, f: Floats) -> tuple[Floats, Floats]:
        """F(X) and F(Xᶜ) of equation 2."""
        support = self.support(f)
        return self.inside.maximum(f * support), self.outside.maximum(f * ~support)

    def too_much_left_out(self, f: Floats, kept: Floats, left_out: Floats) -> Flags:
        """The test of algorithm 2, for each pair.

        Departure: differences below the guard, 2⁻³⁰, count as none. That ends the loop when f = 0,
        and keeps rounding from deciding an exact equality.
        """
        threshold = np.minimum(self.kappa(f), kept)
        return (left_out > self.guard) & (left_out >= threshold - self.guard)

    def kappa(self, f: Floats) -> Floats:
        """Equation 3: κ = γ·span(u)·|supp p̂(·|s, a)| / (max N)^(2/3).

        Algorithm 3 prints the exponent as 3/2, but equation 3 and lemma 3 have 2/3.
        """
        most_visits = max(1, self.visits.max())
        return np.asarray(GAMMA * np.ptp(f) * self.seen.sum(axis=2) / most_visits ** (2 / 3))


def _partial_laws(low: Floats, high: Floats) -> LinearProgram:
    return LinearProgram(
        low.shape, lambda q: [q >= as_rows(low), q <= as_rows(high), cp.sum(q, axis=1) <= 1]
    )
