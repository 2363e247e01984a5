"""Chains on which a leap could go wrong."""

from typing import Any

import numpy as np
from numpy.random import Generator

from optimist_core.mdp import MDP
from optimist_core.rounding import WHOLE_SUM
from optimist_reference.leaping import Limits
from optimist_verification.leaps.episodes import Setting

HORIZON = 10**12


def setting(
    laws: Any,
    budget: Any,
    longest: int = HORIZON,
    policy: Any = None,
    leader: Any = None,
    weights: Any = 0,
    noisy: bool = False,
) -> Setting:
    """`laws` is [S, S], or [S, A, S] with a `policy`. Limits are listed for each pair."""
    laws = np.reshape(laws, (len(laws), -1, len(laws)))
    shape, pairs = laws.shape[:2], len(budget)
    mdp = MDP(laws, np.full(shape, 0.3), noise="bernoulli" if noisy else None)
    weight = (np.full(pairs, float(WHOLE_SUM)) * weights).astype(np.int64)
    leader = np.arange(pairs) if leader is None else np.array(leader)
    policy = np.ones(shape) if policy is None else np.array(policy)
    return Setting(mdp, policy, Limits(leader, np.array(budget), longest, weight))


def tiny_settings(longest: int) -> dict[str, Setting]:
    """`longest` is far beyond the end of each episode."""
    mixing = [[0.2, 0.5, 0.3], [0.4, 0.3, 0.3], [0.3, 0.3, 0.4]]
    ring = [[0, 0.6, 0, 0.4], [0.3, 0, 0.7, 0], [0, 0.5, 0, 0.5], [0.8, 0, 0.2, 0]]
    forked = [[0.3, 0.4, 0.2, 0.1], [0.5, 0.2, 0.1, 0.2], [0, 0, 1, 0], [0, 0, 0, 1]]
    well = [[0.5, 0.4, 0.1], [0.7, 0, 0.3], [1e-4, 0, 1 - 1e-4]]
    wells = [[0.1, 0.5, 0.4], [0.05, 0.9, 0.05], [0.02, 0.06, 0.92]]
    two_actions = [[[0.5, 0.5], [0.1, 0.9]], [[0.7, 0.3], [1, 0]]]
    nested = [[0, 1, 0], [0.02, 0, 0.98], [0, 0.3, 0.7]]
    branching = [[0, 1, 0], [0.02, 0.38, 0.6], [0, 0.3, 0.7]]
    coins = [[0.6, 0.4], [0.25, 0.75]]
    return {
        "a mixing chain": setting(mixing, [3, 2, 2], longest),
        "a periodic class": setting(ring, [3, 2, 3, 2], longest),
        "transient states and two closed classes": setting(forked, [3, 2, 2, 1], longest),
        "a deep well": setting(well, [5, 3, 4], longest),
        "wells that outlast the episode": setting(wells, [9, 9, 9], 6),
        "a budget of 0": setting(mixing, [4, 3, 0], longest),
        "a budget of 0 at the start": setting(mixing, [0, 3, 3], longest),
        "budgets of 1": setting(mixing, [1, 1, 1], longest),
        "many loops": setting([[0.8, 0.2], [0.6, 0.4]], [24, 6], longest),
        "stays within a long loop": setting(nested, [2, 7, 14], longest),
        "loops of two kinds": setting(branching, [2, 9, 14], longest),
        "single stays": setting([[0, 1], [0.2, 0.8]], [2, 12], longest),
        "a longest length": setting(mixing, [9, 9, 9], 5),
        "a shared budget": setting(mixing, [3, 3, 3], longest, leader=[0, 1, 1]),
        "a weighted sum": setting(mixing, [9, 9, 2], longest, weights=[1 / 8, 1 / 4, 0.3]),
        "noisy rewards": setting([[0.6, 0.4], [0.7, 0.3]], [4, 2], longest, noisy=True),
        "a randomised policy": setting(two_actions, [2, 1, 1, 3], 7, coins),
    }


def generated_setting(rng: Generator) -> Setting:
    """Sparse laws whose chances differ by up to 15 orders, with limits of any size up to 10^12."""
    states, actions = int(rng.integers(1, 13)), int(rng.integers(1, 3))
    shape, pairs = (states, actions, states), states * actions
    laws = 10 ** -rng.uniform(0, rng.choice([1, 4, 15]), shape) * (rng.random(shape) < 2 / states)
    laws += ~laws.any(axis=2, keepdims=True) * np.eye(states)[rng.integers(states, size=shape[:2])]
    policy = rng.dirichlet(np.full(actions, 0.3), states)
    leader = np.arange(pairs) % (pairs if rng.random() < 0.7 else 3)
    budget = (10 ** rng.uniform(rng.choice([-1, 6, 11]), 12, pairs)).astype(np.int64)
    weights = (1 / np.maximum(1, budget))[leader] * (rng.random() < 0.3)
    laws /= laws.sum(axis=2, keepdims=True)
    return setting(laws, budget, HORIZON, policy, leader, weights, noisy=rng.random() < 0.3)
