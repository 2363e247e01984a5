"""A Markov chain P [S, S], periodic or multichain as it may be, in the decimals of `precise`."""

import numpy as np

from optimist_reference.solvers.precise import Decimals, decimals, solve_linear
from optimist_reference.solvers.structure import recurrent_classes


class Chain:
    """Holds P* = lim (I + P + … + Pⁿ⁻¹)/n as `ending` [S, classes] @ `stationary` [classes, S]."""

    def __init__(self, matrix: Decimals) -> None:
        classes = recurrent_classes(matrix > 0)
        self.laplacian = decimals(np.eye(len(matrix))) - matrix

        self.stationary = decimals(classes)
        for row, members in zip(self.stationary, classes, strict=True):
            # μ(I − P) = 0 and Σμ = 1, in one: μ(I − P + 11ᵀ) = 1ᵀ.
            row[members] = solve_linear(self.laplacian[members][:, members].T + 1, row[members])

        self.ending = decimals(classes.T)
        transient = ~classes.any(axis=0)
        self.ending[transient] = solve_linear(
            self.laplacian[transient][:, transient], matrix[transient] @ self.ending
        )

    def long_run(self, start: int) -> Decimals:
        """The share of time in each state: row `start` of P*."""
        return self.ending[start] @ self.stationary

    def gain(self, reward: Decimals) -> Decimals:
        """g = P*r."""
        return self.ending @ (self.stationary @ reward)

    def bias(self, reward: Decimals) -> Decimals:
        """The h with g + h = r + Ph and P*h = 0, which is (I − P + P*)⁻¹(r − g)."""
        limit = self.ending @ self.stationary
        return solve_linear(self.laplacian + limit, reward - self.gain(reward))
