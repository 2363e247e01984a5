"""The models on which papers compare average-reward learners, and one that is hard for KL balls."""

from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from optimist_core.arrays import Floats
from optimist_core.environments.examples import LEFT, RIGHT
from optimist_core.environments.registry import environment, sources
from optimist_core.mdp import MDP, Noise
from optimist_core.memory import require_size
from optimist_core.options import Whole

AtLeastTwo = Annotated[Whole, Field(ge=2)]
JUMP = 0.01
LEAK = 1e-4
ARM_CHANCES = (1, 0.15, 0.1, 0.05, 0.03, 0.01)
ARM_REWARDS = (50, 133, 300, 800, 1660, 6000)
PRIORITIES = (1, 2, 4, 8)


def _from_grid(*columns: ArrayLike, noise: Noise = None, start: int = 0) -> MDP:
    """A model from the five columns of its outcomes, given as arrays that broadcast."""
    flat = (column.ravel() for column in np.broadcast_arrays(*columns))
    return MDP.from_outcomes(*flat, noise=noise, start=start)


def _bank_rewards(states: int, left: float, right: float) -> Floats:
    rewards = np.zeros((states, 2))
    rewards[0, LEFT], rewards[-1, RIGHT] = left, right
    return rewards


@environment
@sources("wei2020model")
def jump_riverswim(noise: Noise = None) -> MDP:
    """A RiverSwim of six states, in which one step in 100 jumps to a uniform state."""
    state = np.arange(6)
    back, forward = np.maximum(state - 1, 0), np.minimum(state + 1, 5)
    laws = np.full((6, 2, 6), JUMP / 6)
    laws[state, LEFT, back] += 1 - JUMP
    laws[state, RIGHT, back] += (0.7, 0.1, 0.1, 0.1, 0.1, 0.7)
    laws[state, RIGHT, state] += (0, 0.6, 0.6, 0.6, 0.6, 0)
    laws[state, RIGHT, forward] += 0.3 - JUMP
    return MDP(laws, _bank_rewards(6, 0.2, 1), noise=noise)


@environment
@sources("wei2020model")
def wei_random(
    states: Annotated[Whole, Field(ge=1)] = 6,
    actions: Annotated[Whole, Field(ge=1)] = 2,
    seed: Annotated[Whole, Field(ge=0, lt=2**32)] = 3,
    noise: Noise = None,
) -> MDP:
    """A dense random model with rewards in tenths; the defaults give that of Wei et al. (2020)."""
    require_size(states, actions, states * actions * states, noise)
    draws = np.random.RandomState(seed)  # NumPy keeps this stream fixed, and the authors used it
    costs = draws.randint(11, size=(states, actions), dtype=np.int64)
    weights = draws.random_sample((actions, states, states))
    # The order of additions decides the last bit, and only a running sum has a fixed one.
    laws = weights / weights.cumsum(axis=2)[..., -1:]
    return MDP(laws.swapaxes(0, 1), (10 - costs) / 10, noise=noise)


@environment
@sources("boone2024optimal")
def boone_riverswim(states: AtLeastTwo = 5) -> MDP:
    """A RiverSwim whose two ends pay 1 with probabilities 0.05 and 0.95."""
    require_size(states, 2, 6 * states, "bernoulli")
    swimming = [(0, 0.6, 0.4), (0.05, 0.6, 0.35), (0.05, 0.95, 0)]
    chance = np.empty((states, 2, 3))
    chance[:, LEFT] = (1, 0, 0)
    chance[:, RIGHT] = np.repeat(swimming, [1, states - 2, 1], axis=0)
    state, action, move = np.indices(chance.shape)
    next_state = np.clip(state + move - 1, 0, states - 1)
    reward = _bank_rewards(states, 0.05, 0.95)[state, action]
    return _from_grid(state, action, next_state, chance, reward, noise="bernoulli")


@environment
@sources("strehl2008analysis")
def six_arms() -> MDP:
    """A hub with six rooms, where the room that is hardest to enter pays the most."""
    outcomes: list[tuple[int, int, int, float, float]] = []
    for arm, (chance, reward) in enumerate(zip(ARM_CHANCES, ARM_REWARDS, strict=True)):
        room = arm + 1
        outcomes += [(0, arm, room, chance, 0), (0, arm, 0, 1 - chance, 0)]
        for action in range(6):
            stays = action != 4 if room == 1 else action == arm
            outcomes.append((room, action, room, 1, reward) if stays else (room, action, 0, 1, 0))
    return MDP.from_outcomes(*zip(*outcomes, strict=True))


@environment
@sources("sutton2018reinforcement")
def access_control(
    servers: Annotated[Whole, Field(ge=1, le=1000)] = 10,
    release: Annotated[float, Field(ge=1e-9, le=1)] = 0.06,
) -> MDP:
    """A queue that rejects (0) or accepts (1) customers, who pay their priority of 1, 2, 4 or 8.

    State 4·f + i has f free servers and a customer of priority 2^i. Each busy server is freed
    with the chance `release` before the action takes effect.
    """
    from scipy.stats import binom

    kinds, levels = len(PRIORITIES), servers + 1
    require_size(kinds * levels, 2, 2 * (kinds * levels) ** 2)
    free, kind, accepts, freed, next_kind = np.indices(
        (levels, kinds, 2, levels, kinds), sparse=True
    )
    ready = np.minimum(free + freed, servers)
    served = accepts * (ready > 0)
    state, next_state = kinds * free + kind, kinds * (ready - served) + next_kind
    chance = binom.pmf(freed, servers - free, release) / kinds
    reward = served * np.take(PRIORITIES, kind)
    return _from_grid(state, accepts, next_state, chance, reward, start=kinds * servers)


@environment
def leaky(states: Annotated[Whole, Field(ge=2, le=4000)] = 100, noise: Noise = None) -> MDP:
    """Two states hold all the reward, and each step leaks to each other state with chance 1e-4."""
    busy = np.full((2, 2, states), LEAK)
    busy[..., 0], busy[..., 1] = 0, (0.5, 0.52)
    busy[..., 0] = 1 - busy.sum(axis=2)
    returning = np.arange(4, 2 * states)
    pair = np.append(np.repeat(np.arange(4), states), returning)
    next_state = np.append(np.tile(np.arange(states), 4), np.zeros_like(returning))
    chance = np.append(busy, np.ones(len(returning)))
    state, action = np.divmod(pair, 2)
    return MDP.from_outcomes(state, action, next_state, chance, 1.0 * (state == 1), noise=noise)
