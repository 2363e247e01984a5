"""How long it takes to get from one state to another, and how widely a pair scatters."""

import numpy as np

from optimist_core.arrays import Floats
from optimist_core.mdp import MDP
from optimist_core.solution import Diameters
from optimist_reference.solvers import precise
from optimist_reference.solvers.optimal import solve
from optimist_reference.solvers.structure import safe_actions, successors


def diameters(mdp: MDP) -> Diameters:
    """D = max H(x, y), and Dₛ the same maximum over the possible successors x, y of s."""
    precise.require_small(mdp)
    times = np.column_stack([hitting_times(mdp, goal) for goal in range(mdp.states)])
    local = [times[following][:, following].max() for following in successors(mdp)]
    return Diameters(float(times.max()), np.array(local))


def hitting_times(mdp: MDP, goal: int) -> Floats:
    """H(x, goal), the least expected number of steps, for every x.

    Pay −1 a step until the goal, which absorbs. Then the gain is 0, and the optimal bias is −H.
    """
    safe = safe_actions(mdp, goal)
    hopeless = ~safe.any(axis=1)
    ends = hopeless | (np.arange(mdp.states) == goal)
    transitions = mdp.transitions.toarray().reshape(mdp.states, mdp.actions, mdp.states)
    transitions[ends] = np.eye(mdp.states)[ends, None]
    rewards = np.where(ends[:, None], 0.0, np.full(safe.shape, -1.0))
    safe[ends] = np.arange(mdp.actions) == 0
    return np.where(hopeless, np.inf, abs(solve(MDP(transitions, rewards, available=safe)).bias))


def effective_support(mdp: MDP) -> Floats:
    """L(s, a) = (Σₓ √(p(x|s, a)·(1 − p(x|s, a))))², and 0 for an unavailable pair."""
    with precise.enough_digits(mdp):
        chance = precise.transitions(mdp)
        return np.asarray(np.sqrt(precise.floats(chance * (1 - chance))).sum(axis=2) ** 2)
