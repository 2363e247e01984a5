"""Decide where each outcome of a model is counted."""

import numpy as np

from optimist_core.arrays import Integers
from optimist_core.colouring import Colouring
from optimist_core.mdp import MDP
from optimist_fast.statistics import Layout


def make_layout(mdp: MDP, colouring: Colouring | None) -> Layout:
    """List each pair's possible successors, in one order for all pairs of a colour."""
    outcomes, pairs = mdp.outcomes, np.arange(mdp.available.size)
    leader, coordinate = pairs.copy(), outcomes.next_state
    if colouring is not None:
        playable = np.flatnonzero(mdp.available)
        colours = colouring.colours.ravel()[playable]
        _, earliest, colour = np.unique(colours, return_index=True, return_inverse=True)
        leader[playable] = playable[earliest][colour]
        coordinate = colouring.coordinates(outcomes.pair, outcomes.next_state)

    keys, key = np.unique(leader[outcomes.pair] * mdp.states + coordinate, return_inverse=True)
    first_key = np.searchsorted(keys, np.append(pairs, len(pairs)) * mdp.states)
    sizes = np.diff(first_key)[leader]
    first = np.append(0, np.cumsum(sizes))
    shift = first[:-1] - first_key[leader]  # from a key of the leader to the pair's own entry
    owner = np.repeat(pairs, sizes)
    successor = keys[np.arange(first[-1]) - shift[owner]] % mdp.states
    if colouring is not None:
        successor = _states_at(colouring, owner, successor)
    columns = first, successor, leader, key + shift[leader[outcomes.pair]]
    return Layout(*(column.astype(np.uint32) for column in columns))


def _states_at(colouring: Colouring, pairs: Integers, coordinates: Integers) -> Integers:
    """The inverse of `Colouring.coordinates`."""
    listed = colouring.listed_for(pairs)
    states = coordinates - (listed >= 0).sum(axis=1)
    is_listed = states < 0
    for skipped in np.sort(listed, axis=1).T:
        states += (skipped >= 0) & (skipped <= states)
    states[is_listed] = listed[is_listed, coordinates[is_listed]]
    return np.asarray(states)
