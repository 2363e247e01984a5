"""A model as plain arrays, so that a folder can be checked without the files that it came from."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from optimist_core.mdp import MDP

Arrays = Mapping[str, Any]

TYPES = {
    "shape": "<i8",
    "start": "<i8",
    "reward_range": "<f8",
    "state": "<i8",
    "action": "<i8",
    "next_state": "<i8",
    "probability": "<f8",
    "reward": "<f8",
}


def as_arrays(mdp: MDP) -> Arrays:
    outcomes = mdp.outcomes
    columns = (
        mdp.available.shape,
        mdp.start,
        mdp.reward_range,
        *np.divmod(outcomes.pair, mdp.actions),
        outcomes.next_state,
        outcomes.probability,
        outcomes.reward,
    )
    return {name: np.asarray(c, TYPES[name]) for name, c in zip(TYPES, columns, strict=True)}


def model_hash(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name, kind in TYPES.items():
        digest.update(np.asarray(arrays[name], kind).tobytes())
    return digest.hexdigest()


def from_arrays(arrays: Arrays) -> MDP:
    """Rows are rescaled to sum to 1 once more, which can move a probability's last bit."""
    states, actions = arrays["shape"].tolist()
    return MDP.from_outcomes(
        *(arrays[name] for name in list(TYPES)[3:]),
        start=int(arrays["start"]),
        reward_range=tuple(arrays["reward_range"].tolist()),
        state_labels=range(states),
        action_labels=range(actions),
    )
