"""The learners that act at every step: their speed, and IMED-RL's published figures."""

import numpy as np

import optimist

from . import Table, peers
from .clock import draws_per_step, seconds_per_run
from .ucrl_mix_regret import mean_regret

MODELS = ("riverswim", "jump-riverswim", "riverswim:states=25", "four-room", "garnet:states=100")
LEARNERS = ("imed-rl:index=code", "imed-rl:index=library", "imed-rl")


def authors_river(states: int, reward: float, drift: float = 0) -> optimist.MDP:
    """Swimming left succeeds with 1 − drift, goes right with drift/2, and otherwise stays."""
    river, state = optimist.riverswim(states, "bourel"), np.arange(states)
    laws, rewards = river.transitions.toarray().reshape(states, 2, states), river.rewards.copy()
    laws[:, 0] *= 1 - drift
    laws[state, 0, state] += drift / 2
    laws[state, 0, np.minimum(state + 1, states - 1)] += drift / 2
    rewards[-1, 1] = reward
    return optimist.MDP(laws, rewards)


def imed_figures() -> Table:
    """IMED-RL's mean regret over 256 runs, beside that in figures 2 to 4 of its paper."""
    rooms = optimist.four_room()
    figures = [
        ("RiverSwim, 6 states", authors_river(6, 1), 5000, 80),
        ("ergodic RiverSwim, 6 states", authors_river(6, 0.99, 0.001), 5000, 85),
        (
            "four rooms",
            optimist.MDP(rooms.transitions, 0.99 * rooms.rewards, start=rooms.start),
            10_000,
            73,
        ),
        ("RiverSwim, 25 states", authors_river(25, 0.99), 10_000, 662),
        ("ergodic RiverSwim, 25 states", authors_river(25, 0.99, 0.001), 10_000, 669),
    ]
    yield "model", "steps", "published", *LEARNERS
    for name, mdp, horizon, published in figures:
        results = (optimist.run(learner, mdp, horizon, 256) for learner in LEARNERS)
        ours = (mean_regret(result.regret[:, -1]) for result in results)
        yield name, f"{horizon:,}", published, *ours


def optimistic_q() -> Table:
    """Draws per step of optimistic Q-learning, for 2 runs of 5e6 steps."""
    yield "model", "draws"
    for model in (*MODELS, "wei-random", "two-room", "access-control", "inventory"):
        yield model, draws_per_step("optimistic-q", model, 5 * 10**6, 2)


def imed_speed() -> Table:
    """Times faster than one run of statisticalrl-learners 2.2507. Ours is the mean of 8 runs."""
    horizon = 5000
    yield "model", "theirs, µs a step", *LEARNERS
    for model in MODELS:
        mdp = optimist.make(model)
        (theirs,) = peers.ask(
            "statisticalrl",
            name="IMED_RL",
            transitions=mdp.transitions.toarray().reshape(*mdp.rewards.shape, -1).tolist(),
            rewards=mdp.rewards.tolist(),
            horizons=[horizon],
            allowance=600,
        )
        ours = (seconds_per_run(learner, mdp, horizon, 8) for learner in LEARNERS)
        yield model, 1e6 * theirs / horizon, *(theirs / seconds for seconds in ours)
