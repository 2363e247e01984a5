"""Play one of our learners against any environment with discrete spaces."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from optimist.custom.stepping import Learner
from optimist.io.traces import Trace
from optimist_core.algorithms.base import Algorithm
from optimist_core.errors import InputError

MAX_STEPS = 10**8


def drive(
    algorithm: str | Algorithm,
    env: gymnasium.Env[Any, Any],
    horizon: int,
    *,
    reward_range: tuple[float, float] = (0, 1),
    delta: float = 0.05,
    seed: int = 0,
) -> Trace:
    """Play `horizon` steps, resetting the environment whenever an episode ends.

    The learner sees a terminated step lead to the new start state. It sees a truncated step lead
    where it really led, so that a time limit does not bias its estimates.
    """
    if not isinstance(env.action_space, spaces.Discrete):
        raise InputError(f"the action space should be Discrete, got {env.action_space}")
    first_action, actions = int(env.action_space.start), int(env.action_space.n)
    lowest, sizes = zip(*_coordinates(env.observation_space), strict=True)
    states = math.prod(sizes)
    learner = Learner(
        algorithm, states, actions, horizon, reward_range=reward_range, delta=delta, seed=seed
    )
    if (steps := learner.task.horizon) > MAX_STEPS:
        raise InputError(f"horizon should be at most {MAX_STEPS:,}, got {steps:,}")

    def number(observation: Any) -> int:
        return int(np.ravel_multi_index(tuple(np.ravel(observation) - lowest), sizes))

    played, rewards = np.empty((2, steps), np.int64), np.empty(steps)
    state = number(env.reset(seed=int(seed))[0])
    learner.reset(state)
    for step in range(steps):
        action = learner.play(state)
        observation, reward, terminated, truncated, _ = env.step(first_action + action)
        following = number(env.reset()[0] if terminated or truncated else observation)
        landing = following if terminated else number(observation)
        learner.update(state, action, float(reward), landing)
        played[:, step], rewards[step] = (state, action), float(reward)
        state = following
    return Trace(played[0], played[1], rewards, None, range(states), range(actions))


def _coordinates(space: spaces.Space[Any]) -> list[tuple[int, int]]:
    """The lowest value and the number of values of each part of an observation."""
    match space:
        case spaces.Discrete():
            return [(int(space.start), int(space.n))]
        case spaces.MultiDiscrete():
            return list(zip(space.start.ravel().tolist(), space.nvec.ravel().tolist(), strict=True))
        case spaces.Tuple() if all(isinstance(part, spaces.Discrete) for part in space):
            return [coordinate for part in space for coordinate in _coordinates(part)]
    raise InputError(
        "the observation space should be Discrete, MultiDiscrete or a Tuple of Discrete, "
        f"got {type(space).__name__}"
    )
