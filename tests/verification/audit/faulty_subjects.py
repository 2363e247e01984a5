"""Learners with planted faults, and their models. They import nothing from this project."""

import re
from bisect import bisect
from typing import Any, NamedTuple

import numpy as np

Array = Any
COLUMNS = ("state", "action", "reward", "episode")


class Subject(NamedTuple):
    algorithm: str
    cuts_rewards: bool = True
    rewards: float = 1
    """A factor on the reward radius."""
    moves: float = 1
    """A factor on the transition radius."""
    shrinking_delta: bool = False
    precision: float = 0
    late: bool = False
    stale: bool = False
    damping: float = 1


def model(kind: str, rng: np.random.Generator) -> tuple[Array, Array]:
    """Laws [S, A, S] and mean rewards [S, A]."""
    S, A = int(rng.integers(3, 9)), int(rng.integers(2, 4))
    here, means = np.eye(S), rng.random((S, A)) * rng.uniform(0.4, 1)
    if kind == "dense":
        return rng.dirichlet(np.ones(S), (S, A)), means
    if kind == "sparse":
        onward = np.roll(here, 1, axis=1)[:, None]
        return 0.9 * rng.dirichlet(np.full(S, 0.1), (S, A)) + 0.1 * onward, means
    down, up = here[[0, *range(S - 1)]], here[[*range(1, S), -1]]
    if kind == "queue":
        served = np.linspace(0.2, 0.7, A)[None, :, None]
        laws = served * down[:, None] + 0.3 * up[:, None] + (0.7 - served) * here[:, None]
        return laws, 0.8 - 0.5 * np.linspace(0, 1, S)[:, None] - 0.3 * served[..., 0]
    means, forward = np.zeros((S, 2)), rng.uniform(0.3, 0.6)
    means[0, 0], means[-1, 1] = 0.05, rng.uniform(0.5, 1)
    return np.stack([down, 0.05 * down + (0.95 - forward) * here + forward * up], axis=1), means


def _radii(subject: Subject, p: Array, mean: Array, n: Array, t: int) -> tuple[Array, Array]:
    (S, A), delta = n.shape, t**-0.5 if subject.shrinking_delta else 0.05
    if subject.algorithm == "ucrl2":
        bonus = np.sqrt(3.5 * np.log(2 * S * A * t / delta) / n)
        return bonus, np.sqrt(14 * S * np.log(2 * A * t / delta) / n)
    if subject.algorithm == "ucrl2b":
        rate = np.log(6 * S * A * n / delta) / n
        widths = 2 * np.sqrt(p * (1 - p) * rate[..., None]) + 6 * rate[..., None]
        return 2 * np.sqrt(mean * (1 - mean) * rate) + 6 * rate, widths
    inverse = np.sqrt(n + 1) * 2 * S * A / delta
    bonus = np.sqrt((1 + 1 / n) * np.log(2 * inverse) / (2 * n))
    return bonus, np.sqrt(2 * (1 + 1 / n) * np.log((2**S - 2) * inverse) / n)


def _best_laws(p: Array, radius: Array, u: Array) -> Array:
    """For each pair the greatest q·u, over a ball or over a box."""
    order = np.argsort(-u)
    p = p[..., order]
    if radius.ndim == 2:
        tails = np.cumsum(p, axis=2) + radius[..., None] / 2
    else:
        low, high = (p - radius[..., order]).clip(0, 1), (p + radius[..., order]).clip(0, 1)
        left_below = low.sum(axis=2, keepdims=True) - np.cumsum(low, axis=2)
        tails = np.minimum(np.cumsum(high, axis=2), 1 - left_below)
    tails[p.sum(axis=2) == 0] = 1
    return np.diff(tails.clip(0, 1), prepend=0) @ u[order]


def _plan(subject: Subject, counts: Array, paid: Array, n: Array, t: int) -> list[int]:
    seen = counts.sum(axis=2).clip(1)
    p, mean = counts / seen[..., None], paid / seen
    bonus, radius = _radii(subject, p, mean, n.clip(1), t)
    top, u = mean + subject.rewards * bonus, np.zeros(len(n))
    top = top.clip(0, 1) if subject.cuts_rewards else top
    precision = subject.precision or (1 / t if subject.algorithm == "ucrl2b" else t**-0.5)
    for sweep in range(20_000):
        q = top + _best_laws(p, subject.moves * radius, u)
        change = q.max(axis=1) - u
        if np.ptp(change) < precision:
            return list(q.argmax(axis=1).tolist())
        u += (subject.damping if sweep < 200 else 0.5) * (change - change.min())
    raise ArithmeticError("the subject's planner did not stop")


def play(subject: Subject, laws: Array, means: Array, T: int, rng: np.random.Generator) -> Array:
    """The rows state, action, reward and episode. Rewards are 0 or 1."""
    edges, chances = laws.cumsum(axis=2)[..., :-1].tolist(), means.tolist()
    counts, paid, draws = np.zeros(laws.shape), np.zeros(means.shape), rng.random((T, 2)).tolist()
    rows: list[tuple[int, int, bool, int]] = []
    state, episode, old = 0, 0, (counts.copy(), paid.copy())
    while len(rows) < T:
        n, episode = counts.sum(axis=2), episode + 1
        policy = _plan(subject, *(old if subject.stale else (counts, paid)), n, len(rows) + 1)
        old, left = (counts.copy(), paid.copy()), (n.clip(1) + subject.late).tolist()
        while len(rows) < T and left[state][action := policy[state]] > 0:
            coin, move = draws[len(rows)]
            reward, following = coin < chances[state][action], bisect(edges[state][action], move)
            rows.append((state, action, reward, episode))
            left[state][action] -= 1
            counts[state, action, following] += 1
            paid[state, action] += reward
            state = following
    return np.array(rows, float).T


def is_right(subject: Subject, fit: str) -> bool:
    def near(radius: str, truth: float) -> bool:
        named = re.search(rf"(?:the {radius} radius|all radii) scaled by ([\d.]+)", fit)
        return truth == 1 if not named else truth != 1 and abs(float(named[1]) / truth - 1) <= 0.15

    flags = {"1/√t": subject.shrinking_delta, "precision": subject.precision > 0}
    flags |= {"previous episode": subject.stale, "one more play": subject.late}
    flags |= {"reward means": False, "first entry": False}
    return (
        fit.split()[0] == subject.algorithm
        and all((words in fit) == made for words, made in flags.items())
        and near("reward", subject.rewards)
        and near("transition", subject.moves)
    )
