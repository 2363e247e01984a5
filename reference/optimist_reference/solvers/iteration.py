"""Plain value iteration, for looking at its iterates."""

import numpy as np

from optimist_core.mdp import MDP
from optimist_core.solution import Iterates
from optimist_reference.solvers import precise


def value_iteration(mdp: MDP, sweeps: int) -> Iterates:
    """u₀ = 0 and uᵢ₊₁(s) = maxₐ r(s, a) + Σ p(x|s, a)·uᵢ(x), undamped."""
    with precise.enough_digits(mdp):
        transitions = precise.transitions(mdp)
        rewards = precise.decimals(np.where(mdp.available, mdp.rewards, -np.inf))
        values = [precise.decimals(np.zeros(mdp.states))]
        for _ in range(sweeps):
            worth = rewards + transitions @ values[-1]
            values.append(worth.max(axis=1))
        return Iterates(precise.floats(values), worth.argmax(axis=1))
