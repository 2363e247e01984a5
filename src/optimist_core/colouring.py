"""Colourings: which pairs behave alike, and how their next states correspond.

Each pair has a bijection σ from the states to its colour's *coordinates* 0, …, S − 1. Only its
beginning is stored: the pair's listed neighbours take the first coordinates, and all other states
follow in increasing order. Between two pairs of one colour, the translation is σ′⁻¹∘σ.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from optimist_core.arrays import Integers
from optimist_core.errors import InputError
from optimist_core.mdp import MDP

DECIMALS = 12
"""Probabilities and unit rewards that agree to this many decimals count as equal."""


class Colouring:
    """Which pairs behave alike, and how their next states correspond.

    Args:
        colours: a whole number for each pair, [S, A].
        neighbours: [S, A, B], distinct states for each pair, padded at the end with −1. By default
            none are listed, so that every translation is the identity.
        support: a bound on the number of coordinates that the pairs of one colour can reach
            between them. By default B, or S if no neighbours are given.
    """

    def __init__(
        self, colours: ArrayLike, neighbours: ArrayLike | None = None, support: int | None = None
    ) -> None:
        self.colours: Integers = _whole_numbers("colours", colours, dimensions=2)
        states, actions = self.colours.shape
        if neighbours is None:
            neighbours = np.empty((states, actions, 0), dtype=np.int64)
        self.neighbours: Integers = _whole_numbers("neighbours", neighbours, dimensions=3)
        _require_injective(self.neighbours, states, actions)
        self.support = (self.neighbours.shape[2] or states) if support is None else support
        if not isinstance(self.support, int | np.integer) or self.support < 1:
            raise InputError(f"support should be a whole number of at least 1, got {support!r}")

    def __repr__(self) -> str:
        return f"<{len(np.unique(self.colours))} colours>"

    def bijection(self, state: int, action: int) -> list[int]:
        """σ⁻¹: the state at each coordinate."""
        listed = [int(x) for x in self.neighbours[state, action] if x >= 0]
        return listed + [x for x in range(len(self.colours)) if x not in listed]

    def listed_for(self, pairs: Integers) -> Integers:
        """The listed neighbours of each flat pair index, a row for each."""
        return self.neighbours.reshape(self.colours.size, self.neighbours.shape[2])[pairs]

    def coordinates(self, pairs: Integers, states: Integers) -> Integers:
        """σ(state) for each flat pair index and state, without spelling out σ."""
        listed = self.listed_for(pairs)
        coordinates = states + (listed > states[:, np.newaxis]).sum(axis=1)
        rows, places = np.nonzero(listed == states[:, np.newaxis])
        coordinates[rows] = places
        return np.asarray(coordinates)

    def violations(self, mdp: MDP, epsilon: float = 0) -> list[str]:
        """What keeps this from being an ε-colouring of the model; nothing, if it is one.

        Within a colour, mean rewards (as a share of the reward range) and translated laws (in L1)
        may differ by at most ε.
        """
        if self.colours.shape != mdp.available.shape:
            raise InputError(
                f"colours should have the model's shape {mdp.available.shape}, "
                f"got {self.colours.shape}"
            )
        moves = mdp.transitions.tocoo()
        translated = self.coordinates(moves.row.astype(np.int64), moves.col.astype(np.int64))
        laws = sparse.csr_array((moves.data, (moves.row, translated)), shape=moves.shape)
        rewards = mdp.rewards.ravel() / np.ptp(mdp.reward_range)
        found = []
        for colour in np.unique(self.colours[mdp.available]):
            members = np.flatnonzero((self.colours == colour) & mdp.available)
            reached = np.unique(laws[members].indices)
            rows = np.unique(laws[members][:, reached].toarray().round(DECIMALS), axis=0)
            distances = {
                "mean rewards": np.ptp(rewards[members]),
                "translated laws": max(abs(rows - row).sum(axis=1).max() for row in rows),
            }
            allowed = epsilon + 10.0**-DECIMALS * (1 + len(reached))
            for what, gap in distances.items():
                if gap > allowed:
                    found.append(f"{what} of colour {colour} differ by {gap:.6g} > {epsilon:g}")
            if len(reached) > self.support:
                found.append(f"colour {colour} reaches {len(reached)} > {self.support} coordinates")
        return found


def exact_colouring(mdp: MDP, across_actions: bool = False) -> Colouring:
    """Give one colour to pairs with equal mean rewards and equal laws up to relabelling.

    Neighbours are listed from the likeliest down. Unless `across_actions` is set, different actions
    get different colours, except in a state where all actions are the same.
    """
    laws, rewards = mdp.transitions, mdp.rewards.ravel() / np.ptp(mdp.reward_range)
    sizes = np.diff(laws.indptr)
    pair = np.repeat(np.arange(len(sizes)), sizes)
    likeliest_first = np.lexsort((laws.indices, -laws.data.round(DECIMALS), pair))
    place = np.arange(laws.nnz) - laws.indptr[pair]
    neighbours = np.full((len(sizes), sizes.max()), -1)
    neighbours[pair, place] = laws.indices[likeliest_first]
    profile = np.zeros(neighbours.shape)
    profile[pair, place] = laws.data[likeliest_first]
    profile = np.column_stack([profile, rewards]).round(DECIMALS)

    if not across_actions:
        behaviour = np.column_stack([profile, neighbours]).reshape(mdp.states, mdp.actions, -1)
        all_alike = (behaviour == behaviour[:, :1]).all(axis=(1, 2))
        action = np.where(all_alike[:, np.newaxis], -1, np.arange(mdp.actions))
        profile = np.column_stack([profile, action.ravel()])
    colours = np.unique(profile, axis=0, return_inverse=True)[1]
    return Colouring(colours.reshape(mdp.states, -1), neighbours.reshape(*mdp.rewards.shape, -1))


def _whole_numbers(name: str, values: ArrayLike, dimensions: int) -> Integers:
    try:
        table = np.asarray(values).astype(np.int64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} should be a regular array of whole numbers: {error}") from None
    if table.ndim != dimensions:
        raise InputError(f"{name} should have {dimensions} dimensions, got shape {table.shape}")
    return table


def _require_injective(neighbours: Integers, states: int, actions: int) -> None:
    if neighbours.shape[:2] != (states, actions):
        raise InputError(
            f"neighbours should have shape ({states}, {actions}, B), got {neighbours.shape}"
        )
    ordered = np.sort(neighbours, axis=2)
    repeated = (np.diff(ordered) == 0) & (ordered[..., 1:] >= 0)
    after_padding = (neighbours[..., :-1] < 0) & (neighbours[..., 1:] >= 0)
    outside = (neighbours < -1) | (neighbours >= states)
    for state, action in np.argwhere((repeated | after_padding).any(axis=2) | outside.any(axis=2)):
        raise InputError(
            f"neighbours should be distinct states, then only -1, but state {state}, "
            f"action {action} lists {neighbours[state, action].tolist()}"
        )
