"""Play any object with `reset`, `play` and `update` on a model."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from optimist_core.arrays import Floats
from optimist_core.mdp import MDP
from optimist_reference.runner import Agent
from optimist_verification.audit.isolation import BadAnswer


def drive(
    learner: Agent,
    mdp: MDP,
    steps: int,
    rng: np.random.Generator,
    after_play: Callable[[int], object] = int,
) -> Floats:
    """The rows state, action and reward. `after_play` is given each step's number, from 0."""
    table = mdp.outcomes
    rows = [slice(first, last) for first, last in pairwise(table.first.tolist())]
    edges = [np.cumsum(table.probability[row])[:-1].tolist() for row in rows]
    results = list(zip(table.reward.tolist(), table.next_state.tolist(), strict=True))
    playable = [np.flatnonzero(row).tolist() for row in mdp.available]
    state, log = mdp.start, []
    learner.reset(state)
    for step, draw in enumerate(rng.random(steps).tolist()):
        action = learner.play(state)
        if getattr(action, "ndim", 0) > 0 or action not in playable[state]:
            raise BadAnswer(f"played {action!r:.60} in state {state}, not one of {playable[state]}")
        after_play(step)
        pair = state * mdp.actions + int(action)
        reward, next_state = results[rows[pair].start + bisect_right(edges[pair], draw)]
        learner.update(state, int(action), reward, next_state)
        log.append((state, int(action), reward))
        state = next_state
    return np.array(log, dtype=np.float64).T
