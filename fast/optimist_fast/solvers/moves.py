"""Transitions seen as moves away from a state, so that a rare one is never rounded off.

Everything is written with differences u(x) − u(s). No formula holds 1 − p(s|s), which would lose
the digits of a small chance to leave.
"""

from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from optimist_core.arrays import Flags, Floats, Integers
from optimist_core.mdp import MDP

Matrix: TypeAlias = "sparse.csr_array[np.float64]"


class Values(NamedTuple):
    """A value per state as the sum high + low, so that large values keep small differences."""

    high: Floats
    low: Floats

    @classmethod
    def of(cls, values: Floats) -> "Values":
        return cls(values, np.zeros_like(values))

    def plus(self, step: Floats) -> "Values":
        step = step + self.low
        high = self.high + step
        taken = high - self.high
        return Values(high, (self.high - (high - taken)) + (step - taken))


class Moves:
    """Rows of probabilities [rows, S], each of which starts from the state `origin[row]`."""

    def __init__(self, matrix: Matrix, origin: Integers) -> None:
        self.matrix, self.origin = matrix, origin
        self.states = matrix.shape[1]
        self.lengths = np.diff(matrix.indptr)

    @classmethod
    def of(cls, mdp: MDP) -> "Moves":
        return cls(mdp.transitions, np.arange(mdp.states).repeat(mdp.actions))

    @cached_property
    def source(self) -> Integers:
        return self.origin.repeat(self.lengths)

    @cached_property
    def target(self) -> Integers:
        return self.matrix.indices.astype(np.int64, copy=False)

    @cached_property
    def leaving(self) -> Floats:
        """Each row's chance to change the state."""
        return self.expected(self.source != self.target)

    def rows(self, chosen: Integers) -> "Moves":
        return Moves(self.matrix[chosen], self.origin[chosen])

    def total(self, terms: Floats) -> Floats:
        """The sum over each row of one term per move."""
        starts, filled = self.matrix.indptr[:-1], self.lengths > 0
        if filled.all():
            return np.add.reduceat(terms, starts)
        sums = np.zeros(len(self.origin))
        sums[filled] = np.add.reduceat(terms, starts[filled])
        return sums

    def expected(self, terms: Floats | Flags) -> Floats:
        return self.total(self.matrix.data * terms)

    def differences(self, values: Values) -> Floats:
        """u(x) − u(s) for each move from s to x."""
        high, low = (part.take(self.target) - part.take(self.source) for part in values)
        return np.asarray(high + low)

    def drift(self, values: Values) -> tuple[Floats, Floats]:
        """Σ p·(u(x) − u(s)), and the size Σ p·|u(x) − u(s)| that its rounding scales with."""
        if not values.high.any():
            return np.zeros(len(self.origin)), np.zeros(len(self.origin))
        terms = self.matrix.data * self.differences(values)
        return self.total(terms), self.total(np.abs(terms))

    def net_inflow(self, mass: Floats, arriving: Floats) -> Floats:
        """What each state gains in one step: `arriving`, plus flow in, minus flow out."""
        flow = mass[self.source] * self.matrix.data * (self.source != self.target)
        terms = np.concatenate([arriving, flow, -flow])
        states = np.concatenate([np.arange(self.states), self.target, self.source])
        # The flows all but cancel. Their parts on a common grid add up without rounding.
        shift = 4 * np.abs(terms).sum()
        coarse = (terms + shift) - shift
        return np.asarray(np.bincount(states, coarse) + np.bincount(states, terms - coarse), float)
