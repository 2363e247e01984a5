"""What follows from which transitions are possible, whatever their probabilities."""

import numpy as np

from optimist_core.arrays import Flags
from optimist_core.mdp import MDP


def is_communicating(mdp: MDP) -> bool:
    """Whether every state can reach every other under some policy."""
    return bool(reachable(successors(mdp)).all())


def successors(mdp: MDP) -> Flags:
    """[s, x]: whether some action can lead from s to x."""
    edges = np.zeros((mdp.states, mdp.states), dtype=bool)
    edges[mdp.outcomes.pair // mdp.actions, mdp.outcomes.next_state] = True
    return edges


def reachable(edges: Flags) -> Flags:
    """[s, x]: whether a path of zero or more edges leads from s to x."""
    reach = edges | np.eye(len(edges), dtype=bool)
    for via in range(len(edges)):
        reach |= np.outer(reach[:, via], reach[via])
    return reach


def recurrent_classes(edges: Flags) -> Flags:
    """One mask per class. A state is recurrent if all that it reaches can reach it back."""
    reach = reachable(edges)
    return np.unique(reach[(reach <= reach.T).all(axis=1)], axis=0)


def safe_actions(mdp: MDP, goal: int) -> Flags:
    """[s, a]: whether `goal` can still be reached with probability 1 after playing a in s."""
    possible = mdp.transitions.toarray().reshape(mdp.states, mdp.actions, mdp.states) > 0
    possible[goal] = False
    safe = mdp.available
    while True:
        arrives = reachable(np.asarray((possible & safe[:, :, None]).any(axis=1)))[:, goal]
        safer = safe & ~(possible & ~arrives).any(axis=2)
        if (safer == safe).all():
            return safer
        safe = safer
