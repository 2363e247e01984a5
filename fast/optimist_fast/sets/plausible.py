"""The set of plausible models. A learner implements `fit_pair`, and a set `inner_maximum`
and `add_maximiser`.
"""

from typing import Any, NamedTuple

import numpy as np

from optimist_core.arrays import Floats, Integers
from optimist_core.task import Task
from optimist_fast.arrays import buffer, buffer_of
from optimist_fast.compiling import generic, inlined, kernel
from optimist_fast.sets.ranking import Ranking
from optimist_fast.statistics import Statistics

PADDING = 2.0**-44
"""The relative margin by which `fit` moves every limit outward, to outweigh rounding errors."""


class Limits(NamedTuple):
    """Views of the arrays that bound a transition set, whatever its kind."""

    low: Floats  # [entries], or empty for a ball
    high: Floats
    reach: Floats  # [pairs]: the radius of a ball, or the upper end for a box's unseen states


class PlausibleModels(NamedTuple):
    variant: Any
    """The constants of an algorithm. Its class selects `fit_pair`; its field `depends_on_time`
    says whether a set changes with time as well as with its pair's samples."""
    transitions: Any
    """Its class selects `inner_maximum`. It starts as the whole simplex for every pair."""
    limits: Limits
    known_rewards: bool
    reward_centre: Floats
    reward_radius: Floats
    optimistic_rewards: Floats  # −inf for an unavailable pair
    fitted_visits: Integers


@generic
def fit_pair(variant: Any, transitions: Any, statistics: Statistics, pair: int, time: int) -> float:
    """Write the transition set of a visited pair, and return its reward radius."""
    raise NotImplementedError


@generic
def reward_interval(variant: Any, mean: float, radius: float) -> tuple[float, float]:
    """The centre and radius of a pair's reward set, for a variant to shift it off the mean."""
    return mean, radius


@inlined
def from_zero(bound: float) -> tuple[float, float]:
    """The centre and radius of [0, min(1, bound)], for a reward set with no lower end."""
    half = 0.5 * min(1.0, bound)
    return half, half


@generic
def inner_maximum(transitions: Any, statistics: Statistics, ranking: Ranking, pair: int) -> float:
    """max q·values over the pair's set."""
    raise NotImplementedError


@generic
def add_maximiser(
    transitions: Any, statistics: Statistics, ranking: Ranking, pair: int, law: Floats
) -> None:
    """Add to `law` [S] the q that attained the pair's inner maximum in the latest sweep."""
    raise NotImplementedError


def all_models(task: Task, variant: Any, transitions: Any) -> PlausibleModels:
    """The plausible models before any sample."""
    centre, radius = buffer(task.available.size), buffer(task.available.size)
    if task.mean_rewards is None:
        radius[:] = 1
    else:
        low, high = task.reward_range
        centre[:] = (task.mean_rewards.ravel() - low) / (high - low)
    return PlausibleModels(
        variant,
        transitions,
        _limits_of(transitions),
        task.mean_rewards is not None,
        centre,
        radius,
        buffer_of(np.where(task.available.ravel(), centre + radius, -np.inf)),
        buffer(task.available.size, np.int64),
    )


def _limits_of(transitions: Any) -> Limits:
    if hasattr(transitions, "unseen_high"):
        return Limits(transitions.low, transitions.high, transitions.unseen_high)
    return Limits(buffer(0), buffer(0), getattr(transitions, "radius", buffer(0)))


@kernel
def fit(models: PlausibleModels, statistics: Statistics, time: int) -> None:
    """Bring the sets up to date for `time`, counted from 1."""
    for pair in range(len(statistics.visits)):
        visits = statistics.visits[pair]
        if visits != models.fitted_visits[pair] or (models.variant.depends_on_time and visits > 0):
            models.fitted_visits[pair] = visits
            radius = fit_pair(models.variant, models.transitions, statistics, pair, time)
            _widen(models.limits, statistics, pair)
            if not models.known_rewards:
                mean, radius = statistics.reward_mean[pair], padded_reward_radius(radius)
                centre, radius = reward_interval(models.variant, mean, radius)
                models.reward_centre[pair], models.reward_radius[pair] = centre, radius
                models.optimistic_rewards[pair] = min(1.0, centre + radius)


@inlined
def padded_reward_radius(radius: float) -> float:
    """The absolute part covers the rounding of the mean, to which the radius is added."""
    return radius + PADDING * (1 + radius)


@inlined
def _widen(limits: Limits, statistics: Statistics, pair: int) -> None:
    limits.reach[pair] *= 1 + PADDING
    if len(limits.low) > 0:
        limits.reach[pair] = min(1.0, limits.reach[pair])
        for slot in range(statistics.first[pair], statistics.last_seen[pair]):
            entry = statistics.seen[slot]
            margin = PADDING * limits.high[entry]
            limits.low[entry] = max(0.0, limits.low[entry] - margin)
            limits.high[entry] = min(1.0, limits.high[entry] + margin)
