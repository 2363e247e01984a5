"""Models of any size on which a learner's radii decide its actions early."""

import numpy as np

from optimist_core.arrays import Floats
from optimist_core.mdp import MDP, Noise
from optimist_core.task import Task


def revealing_models(task: Task, rng: np.random.Generator) -> dict[str, MDP]:
    """By name. Rewards are mostly low, so that cutting an optimistic one at 1 hides little."""
    shape, states = task.available.shape, task.states
    anywhere = np.full((*shape, states), 1 / states)
    onward = np.broadcast_to(np.roll(np.eye(states), 1, axis=1)[:, np.newaxis], anywhere.shape)
    rank = rng.permuted(np.broadcast_to(np.linspace(0, 1, task.actions), shape), axis=1)
    ladder = rank * np.linspace(0.45, 0.15, states)[:, np.newaxis]
    good = np.broadcast_to((np.arange(states) == 0)[:, np.newaxis], shape)
    to_good = np.broadcast_to(np.eye(states)[0], anywhere.shape)
    lure = (0.7 * rank)[..., np.newaxis]
    coins = rng.dirichlet(np.ones(states), shape)
    tables: dict[str, tuple[Floats, Floats, Noise]] = {
        "rewards decide": (anywhere, ladder, None),
        "moves decide": (lure * to_good + (1 - lure) * anywhere, 0.6 * good, None),
        "rewards against moves": (
            lure * to_good + (1 - lure) * (onward + anywhere) / 2,
            0.5 * good + 0.3 * (1 - rank),
            None,
        ),
        "cycle": (onward, 0.3 + ladder, "bernoulli"),
        "rare slips": (0.9 * onward + 0.1 * coins, 0.6 * rng.random(shape), None),
        "random": ((coins + anywhere) / 2, rng.random(shape), "bernoulli"),
    }
    low, high = task.reward_range
    return {
        name: MDP(
            laws,
            (low + (high - low) * rewards).clip(low, high),
            noise=noise,
            available=task.available,
            reward_range=task.reward_range,
        )
        for name, (laws, rewards, noise) in tables.items()
    }
