"""Play any object with `reset`, `play` and `update`, on models where its radii decide early."""

from collections.abc import Callable
from functools import partial

import numpy as np

from optimist_core.arrays import Floats
from optimist_core.mdp import MDP, Noise
from optimist_core.task import Task
from optimist_reference.runner import Agent
from optimist_verification.audit.live.recording import Recorder
from optimist_verification.audit.worker import BadAnswer


def revealing_models(task: Task, rng: np.random.Generator) -> dict[str, MDP]:
    """Rewards are mostly low, so that cutting an optimistic one at 1 hides little."""
    shape, states = task.available.shape, task.states
    anywhere = np.full((*shape, states), 1 / states)
    onward = np.broadcast_to(np.roll(np.eye(states), 1, axis=1)[:, np.newaxis], anywhere.shape)
    rank = rng.permuted(np.broadcast_to(np.linspace(0, 1, task.actions), shape), axis=1)
    ladder = rank * np.linspace(0.45, 0.15, states)[:, np.newaxis]
    good = np.broadcast_to((np.arange(states) == 0)[:, np.newaxis], shape)
    to_good = np.broadcast_to(np.eye(states)[0], anywhere.shape)
    lure = (0.7 * rank)[..., np.newaxis]
    lured_from_cycle = lure * to_good + (1 - lure) * (onward + anywhere) / 2
    coins = rng.dirichlet(np.ones(states), shape)
    tables: dict[str, tuple[Floats, Floats, Noise]] = {
        "rewards decide": (anywhere, ladder, None),
        "moves decide": (lure * to_good + (1 - lure) * anywhere, 0.6 * good, None),
        "rewards against moves": (lured_from_cycle, 0.5 * good + 0.3 * (1 - rank), None),
        "cycle": (onward, 0.3 + ladder, "bernoulli"),
        "rare slips": (0.9 * onward + 0.1 * coins, 0.6 * rng.random(shape), None),
        "random": ((coins + anywhere) / 2, rng.random(shape), "bernoulli"),
    }
    low, high = task.reward_range
    model = partial(MDP, available=task.available, reward_range=task.reward_range)
    return {
        name: model(laws, (low + (high - low) * rewards).clip(low, high), noise=noise)
        for name, (laws, rewards, noise) in tables.items()
    }


def drive(
    learner: Agent,
    mdp: MDP,
    steps: int,
    rng: np.random.Generator,
    after_play: Callable[[int], object] = int,
) -> Floats:
    """The rows state, action and reward. `after_play` is given each step's number, from 0."""
    world = Recorder(mdp, steps, rng)
    learner.reset(world.state)
    for step in range(steps):
        state = world.state
        action = learner.play(state)
        if not world.can_play(action):
            playable = world.playable[state]
            raise BadAnswer(f"played {action!r:.60} in state {state}, not one of {playable}")
        after_play(step)
        next_state, reward = world.step(action)
        learner.update(state, int(action), reward, next_state)
    return np.array(world.log, dtype=np.float64).T
