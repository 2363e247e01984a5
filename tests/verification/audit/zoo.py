"""Small implementations as someone else might write them: right in many ways, and wrong in many.

They share only their radii with the reference. `Habits` are legitimate. A `fault` is not.
"""

import math
from dataclasses import dataclass

import numpy as np

from optimist_reference.learners import make_learner
from optimist_reference.loop import Statistics
from optimist_reference.sets.box import Boxes
from optimist_reference.sets.kl import KLBalls

TIES = ("first", "last", "least visited", "random", "redrawn", "redrawn among least visited")


@dataclass(frozen=True)
class Habits:
    ties: str = "first"
    warm: bool = False
    tighter: float = 1
    """The planner's precision, as a share of the published one."""
    dtype: type = np.float64
    damping: float = 0.95

    @classmethod
    def drawn(cls, rng):
        def one_of(*choices):
            return choices[rng.integers(len(choices))]

        dtypes = np.float64, np.float32
        return cls(
            one_of(*TIES), one_of(False, True), one_of(1, 0.1), one_of(*dtypes), one_of(1, 0.9, 0.5)
        )


# Inner maximisers. Each takes arrays whose last axis is the next state, and returns laws.


def l1_law(centre, radius, values, order=None, moved=0.5):
    order = np.argsort(values) if order is None else order
    q = centre[..., order]
    extra = np.minimum(moved * np.asarray(radius), 1 - q[..., -1])
    q[..., -1] += extra
    below = np.cumsum(q, axis=-1) - q
    q[..., :-1] -= np.clip(extra[..., None] - below, 0, q)[..., :-1]
    return q[..., np.argsort(order)]


def box_law(low, high, values, order=None):
    order = (np.argsort(values) if order is None else order)[::-1]
    room = (high - low)[..., order]
    spare = 1 - low.sum(axis=-1, keepdims=True)
    added = np.clip(spare - (np.cumsum(room, axis=-1) - room), 0, room)
    return low + added[..., np.argsort(order)]


def kl_law(centre, radius, values, backwards=False):
    """MaxKL, by bisection on the logarithm of ν − max V."""
    radius = np.minimum(radius, 50.0)
    gaps = (values.max() - values).astype(float) / (np.ptp(values) or 1)

    def f(x):
        distance = x[..., None] + gaps
        return (centre * np.log(distance)).sum(-1) + np.log((centre / distance).sum(-1))

    centre = centre / centre.sum(axis=-1, keepdims=True, dtype=float)
    low, high = np.full(radius.shape, -30.0), np.full(radius.shape, 16.0)
    for _ in range(26):
        middle = (low + high) / 2
        further = (f(np.exp(middle)) > radius) != backwards
        low, high = np.where(further, middle, low), np.where(further, high, middle)
    high = np.where(backwards & (f(np.exp(high)) > radius), 16.0, high)
    weights = centre / (np.exp(high)[..., None] + gaps)
    spare = np.where(high < -29.9, -np.expm1(np.minimum(0, f(np.exp(high)) - radius)), 0)
    q = (1 - spare[..., None]) * weights / weights.sum(axis=-1, keepdims=True)
    q[..., values.argmax()] += spare
    return q


def noss_law(low, high, seen, kappa, values, adds_numbers=False):
    """For one pair. The law may sum to less than 1."""
    f = values - values.min()
    support = seen | (np.arange(len(f)) == f.argmax())
    while True:
        inside, outside = box_law(low, high * support, f), box_law(0 * low, high * ~support, f)
        if adds_numbers and np.flatnonzero(~support).sum() >= 1:
            outside = 0 * outside  # it believes that a mass of 1 is already handed out
        if support.all() or outside @ f <= min(kappa, inside @ f):
            return inside
        support[np.where(support, -1, f).argmax()] = True


# Intervals for a probability.


def mixture_interval(successes, trials, delta):
    width = math.sqrt((1 + 1 / trials) * math.log(math.sqrt(trials + 1) / delta) / (2 * trials))
    return max(0, successes / trials - width), min(1, successes / trials + width)


def fixed_sample_interval(successes, trials, delta):
    width = math.sqrt(math.log(2 / delta) / (2 * trials))
    return max(0, successes / trials - width), min(1, successes / trials + width)


def floored_interval(successes, trials, delta):
    low, high = mixture_interval(successes, trials, delta)
    return max(low, 2 ** (-1 / trials)) if successes == trials else low, high


def sub_gaussian_interval(successes, trials, delta, swapped=False, inner_end=False):
    estimate = successes / trials
    beta = 2 * (1 + 1 / trials) * math.log(2 * math.sqrt(trials + 1) / delta) / trials

    def end(outer):
        inner, one_sided = estimate, (outer == 0) != swapped
        while abs(outer - inner) > (1e-4 if inner_end else 1e-9):
            p = (inner + outer) / 2
            plain = p == 0.5 or (one_sided and p > 0.5)
            constant = p * (1 - p) if plain else (0.5 - p) / math.log(1 / p - 1)
            inner, outer = (p, outer) if (p - estimate) ** 2 <= beta * constant else (inner, p)
        return inner if inner_end else outer

    return end(0), end(1)


# Planners.


def iterate(rewards, maximise, precision, start, fault=None, damping=1):
    """Returns the scores [S, A] and the values. `maximise(values, order)` gives the laws."""
    values, sweep = start - start.min(), 0
    while True:
        stale = fault == "stale order" and sweep == 0
        order = np.arange(len(values)) if stale else np.argsort(values)
        scores = rewards + maximise(values, order) @ values
        gains = scores.max(axis=1) - values
        span = np.ptp(abs(gains)) if fault == "absolute differences" else np.ptp(gains)
        resolution = 4 * np.finfo(scores.dtype).eps * (1 + values.max())
        if span < max(precision, resolution) or (fault == "silent cap" and sweep == 30):
            return scores, values
        values = values + (damping if sweep < 1000 or fault else min(damping, 0.9)) * gains
        values, sweep = values - values.min(), sweep + 1


def l1_planner(rewards, centre, radius, precision, start=None, fault=None):
    start = np.zeros(len(rewards)) if start is None else start
    scores, values = iterate(
        rewards, lambda u, order: l1_law(centre, radius, u, order), precision, start, fault
    )
    return scores.argmax(axis=1), values


def known_planner(rewards, transitions, precision, fault=None, discount=1):
    damping = 1 if fault == "undamped" else 0.9
    laws, start = discount * transitions, np.zeros(len(rewards))
    return iterate(rewards, lambda *_: laws, precision, start, fault, damping)[0].argmax(axis=1)


# Learners.


class Learner:
    """Any learner with sets that plans by EVI or EVI-NOSS."""

    def __init__(self, algorithm, task, habits=None, fault=None, scale=1, seed=0):
        self.algorithm, self.task, self.habits = algorithm, task, habits or Habits()
        self.fault, self.scale, self.rng = fault, scale, np.random.default_rng(seed)
        self.radii = make_learner(algorithm, task, self.rng)

    def reset(self, state):
        S, A = self.task.available.shape
        self.moves = [[[0] * S for _ in range(A)] for _ in range(S)]
        zero = self.habits.dtype(0) if self.habits.dtype == np.float32 else 0.0
        self.totals, self.squares = ([[zero] * A for _ in range(S)] for _ in range(2))
        self.time, self.episode, self.values = 1, 0, np.zeros(S, self.habits.dtype)
        self.previous = Statistics(S, A)
        self._plan()

    def play(self, state):
        action = self._draw(state)
        if self.budget[state][action] <= 0:
            self._plan()
            action = self._draw(state)
        return action

    def update(self, state, action, reward, next_state):
        twice = self.fault == "counted twice" and self.time % 4 == 0
        self.moves[state][action][next_state] += 1
        self.totals[state][action] += reward * (2 if twice else 1)
        self.squares[state][action] += reward * reward
        self.budget[state][action] -= 1
        self.time += 1
        if self.fault == "eager" and self.budget[state][action] == 0:
            self._plan()

    def _draw(self, state):
        choices = self.policy[state]
        return choices[int(self.rng.random() * len(choices))] if len(choices) > 1 else choices[0]

    def _plan(self):
        statistics = Statistics(*self.task.available.shape)
        statistics.counts = np.array(self.moves)
        n = np.maximum(1, statistics.visits)
        statistics.reward_mean = np.array(self.totals) / n
        statistics.reward_variance = (np.array(self.squares) / n - statistics.reward_mean**2).clip(
            0
        )
        self.sets = self._sets(statistics)
        self.previous, dtype = statistics, self.habits.dtype
        rewards = np.where(self.task.available, self.sets["reward_high"], -np.inf).astype(dtype)
        start = self.values * self.habits.warm
        precision = self.radii.precision(self.time) * self.habits.tighter
        scores, self.values = iterate(
            rewards, self._maximiser(statistics), precision, start, self.fault, self.habits.damping
        )
        self.policy = [self._choices(*row) for row in zip(scores, statistics.visits, strict=True)]
        self.budget = np.maximum(1, np.floor(self.algorithm.growth * statistics.visits)).tolist()
        self.episode += 1

    def _sets(self, statistics):
        models = self.radii.confidence_sets(statistics, self.time)
        estimates = self.previous if self.fault == "old estimates" else statistics
        n, p = np.maximum(1, statistics.visits), estimates.transitions
        scale, sets = np.where(statistics.visits > 0, self.scale, 1), models.transitions
        bonus = models.reward_centre + models.reward_radius - statistics.reward_mean
        top = estimates.reward_mean + scale * bonus
        rewards = {"reward_high": top if self.fault == "uncut" else np.minimum(1, top)}
        if isinstance(sets, Boxes):
            low, high = (p + scale[..., None] * (end - p) for end in (sets.low, sets.high))
            if self.fault == "floor":
                low = np.where(p == 1, np.maximum(low, 2 ** (-1 / n[..., None])), low)
            if self.fault == "fixed sample":
                width = np.sqrt(math.log(2 * p.size / self.task.delta) / (2 * n))[..., None]
                low, high = p - width, p + width
            return {**rewards, "low": low.clip(0, 1), "high": high.clip(0, 1)}
        if isinstance(sets, KLBalls):
            return {**rewards, "centre": p, "kl_radius": scale**2 * sets.radius}
        radius = scale * sets.radius
        if self.fault == "no factor S":
            radius = np.where(statistics.visits > 0, radius / math.sqrt(len(n)), radius)
        if self.fault == "one entry's width":
            log = math.log(2 * n.size * self.time / self.task.delta)
            radius = np.sqrt(2 * p[..., 0] * (1 - p[..., 0]) * log / n) + 3 * log / n
        return {**rewards, "centre": p, "l1_radius": radius}

    def _maximiser(self, statistics):
        dtype = self.habits.dtype
        sets = {name: table.astype(dtype) for name, table in self.sets.items()}
        if "l1_radius" in sets:
            moved = 1 if self.fault == "whole radius" else 0.5
            return lambda u, order: l1_law(sets["centre"], sets["l1_radius"], u, order, moved)
        if "kl_radius" in sets:
            backwards = self.fault == "backwards"
            return lambda u, _: kl_law(sets["centre"], sets["kl_radius"], u, backwards).astype(
                dtype
            )
        if getattr(self.algorithm, "planner", None) == "noss":
            return self._noss(sets["low"], sets["high"], statistics)
        return lambda u, order: box_law(sets["low"], sets["high"], u, order)

    def _noss(self, low, high, statistics):
        """Supports never shrink within one plan."""
        seen = statistics.counts > 0
        support = seen | (statistics.visits == 0)[..., None]
        kappa = 10 * seen.sum(axis=2) / max(1, statistics.visits.max()) ** (2 / 3)

        def maximise(f, order):
            support[..., order[-1]] = True
            while True:
                inside = box_law(low, high * support, f, order)
                outside = box_law(0 * low, high * ~support, f, order) @ f
                grows = (outside > 0) & (outside >= np.minimum(kappa * f.max(), inside @ f))
                if not grows.any() or self.fault == "adds numbers":
                    return inside
                support[grows, np.where(support, -1, f).argmax(axis=2)[grows]] = True

        return maximise

    def _choices(self, scores, visits):
        tied, ties = np.flatnonzero(scores == scores.max()), self.habits.ties
        if ties.endswith("least visited"):
            tied = tied[visits[tied] == visits[tied].min()]
        if ties.startswith("redrawn"):
            return tied.tolist()
        return [int(self.rng.choice(tied) if ties == "random" else tied[-(ties == "last")])]


class IndexRule:
    """A bandit rule with the reference's index, random ties and a running mean."""

    def __init__(self, algorithm, task, dtype=np.float64, scale=1, seed=0):
        self.rng, self.dtype, self.scale = np.random.default_rng(seed), dtype, scale
        self.index, self.arms = make_learner(algorithm, task, self.rng).index, task.actions

    def reset(self, state):
        self.means, self.pulls, self.time = [self.dtype(0)] * self.arms, [0] * self.arms, 1

    def play(self, state):
        indices = [
            self.dtype(mean + self.scale * (self.index(float(mean), n, self.time) - mean))
            if n and self.time > self.arms
            else (-math.inf if n else math.inf)
            for mean, n in zip(self.means, self.pulls, strict=True)
        ]
        best = max(indices)
        tied = [arm for arm, index in enumerate(indices) if index == best]
        return tied[int(self.rng.random() * len(tied))]

    def update(self, state, action, reward, next_state):
        self.pulls[action] += 1
        self.means[action] += (reward - self.means[action]) / self.pulls[action]
        self.time += 1
