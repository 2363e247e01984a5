"""Learners written from their sources, to count the auditor's false alarms.

They import nothing from this project, and have their own radii, maximisers, planner and simulator.
UCRL2 follows section 2 of Bourel, Maillard and Talebi (2020), UCRL3 its section 3, and UCRL2B
Figure 1 of Fruit, Pirotta and Lazaric (2019). The others follow the formulas in the manual.
"""

from math import e, log, sqrt
from typing import Any, NamedTuple

import numpy as np
from numba import njit

Array = Any

JAKSCH, TUTORIAL, LAPLACE, KL, BERNSTEIN, UCRL3, UCRL3_NOSS = range(7)
NEXT_PAIR, ANY_PAIR, ONE_MORE_PLAY = range(3)
FIRST, LAST, DRAWN_PER_PLAN, DRAWN_PER_STEP = range(4)
UCB1, KL_UCB = range(2)
MAX_SWEEPS = 20_000


class Choices(NamedTuple):
    sets: int
    cuts_rewards: bool
    episodes: int
    ties: int
    warm: bool
    damping: float
    tighter: float
    """A factor of at most 1 on the planner's precision."""
    single: bool
    """Whether the sets are rounded to float32."""
    delta: float


@njit
def _beta(n: float, level: float) -> float:
    return sqrt(2 * (1 + 1 / n) * log(sqrt(n + 1) / level) / n)


@njit
def _peeling(n: float, level: float) -> float:
    """The paper's formula has no value at n = 1, where it is taken to say nothing."""
    return 1.12 * log(log(n) * log(1.12 * n) / (log(1.12) ** 2 * level)) if n > 1 else 1e9


@njit
def _ucrl3_end(p: float, far: float, n: float, level: float) -> float:
    ell, beta, near = _peeling(n, level), _beta(n, level), p
    for _ in range(40):
        q = min(max((near + far) / 2, 1e-15), 1 - 1e-15)
        g = 0.25 if abs(q - 0.5) < 1e-7 else (0.5 - q) / log(1 / q - 1)
        proxy = q * (1 - q) if q > p and q >= 0.5 else g
        if abs(p - q) <= min(sqrt(2 * q * (1 - q) * ell / n) + ell / (3 * n), beta * sqrt(proxy)):
            near = q
        else:
            far = q
    return far


@njit
def _radii(c: Choices, S: int, A: int, t: int, T: int, n: float, var: float) -> tuple[float, float]:
    """Of the reward, and of the ball or else the level that each entry's interval uses."""
    if c.sets <= TUTORIAL:
        x, y = (3.5, 14.0) if c.sets == JAKSCH else (3.0, 12.0)
        reward_log, law_log = log(2 * S * A * t / c.delta), log(2 * A * t / c.delta)
        return sqrt(x * reward_log / n), sqrt(y * S * law_log / n)
    if c.sets == LAPLACE:
        level = c.delta / (2 * S * A)
        return _beta(n, level / 2) / 2, _beta(n, level / (2**S - 2))
    if c.sets == KL:
        b = log(2 * e * S * S * A * log(T) / c.delta)
        shifted = b + 1 / log(T)
        ball = S * (b + log(shifted) * (1 + 1 / shifted))
        return sqrt(log(4 * S * A * log(T) / c.delta) / 1.99 / n), ball / n
    if c.sets == BERNSTEIN:
        share = log(6 * S * A * n / c.delta) / n
        return 2 * sqrt(var * share) + 6 * share, share
    level = c.delta / (3 + 3 * S) / (S * A)
    ell = _peeling(n, level)
    return max(_beta(n, level) / 2, sqrt(2 * var * ell / n) + 7 * ell / (3 * n)), level


@njit
def _sets(c: Choices, t: int, T: int, moves: Array, sums: Array, squares: Array) -> Array:
    """For each pair, the rows: the estimated law, lower ends, upper ends, and (reward, radius)."""
    S, A = sums.shape
    sets = np.zeros((S, A, 4, S))
    for s, a in np.ndindex(S, A):
        n = max(1.0, moves[s, a].sum())
        mean = sums[s, a] / n
        bonus, radius = _radii(c, S, A, t, T, n, max(0.0, squares[s, a] / n - mean**2))
        sets[s, a, 3, 0] = min(1.0, mean + bonus) if c.cuts_rewards else mean + bonus
        sets[s, a, 3, 1] = radius
        for x in range(S):
            p, low, high = moves[s, a, x] / n, 0.0, 1.0
            if c.sets == BERNSTEIN:
                width = 2 * sqrt(p * (1 - p) * radius) + 6 * radius
                low, high = max(0.0, p - width), min(1.0, p + width)
            elif c.sets >= UCRL3 and moves[s, a].sum() > 0:
                low, high = _ucrl3_end(p, 0.0, n, radius), _ucrl3_end(p, 1.0, n, radius)
            sets[s, a, 0, x], sets[s, a, 1, x], sets[s, a, 2, x] = p, low, high
    for i in range(sets.size if c.single else 0):
        sets.flat[i] = np.float32(sets.flat[i])
    return sets


@njit
def _l1_best(p: Array, radius: float, u: Array, order: Array) -> float:
    """`order` puts the best state first."""
    taken = min(1.0, p[order[0]] + radius / 2)
    value = taken * u[order[0]]
    for x in order[1:]:
        mass = min(p[x], 1 - taken)
        taken, value = taken + mass, value + mass * u[x]
    return float(value)


@njit
def _kl_best(p: Array, radius: float, u: Array, order: Array) -> float:
    """The least value of the dual, ν − exp(Σ p·log(ν − u) − radius), over ν above every u."""
    top, low, high, value = u[order[0]], -40.0, 15.0, 0.0
    if p.sum() == 0:
        return float(top)
    for _ in range(45):
        middle, logs, inverses = (low + high) / 2, -radius, 0.0
        above = np.exp(middle)
        for x in order:
            logs += p[x] / p.sum() * log(top - u[x] + above)
            inverses += p[x] / p.sum() / (top - u[x] + above)
        value = top + above - np.exp(logs)
        low, high = (middle, high) if np.exp(logs) * inverses > 1 else (low, middle)
    return float(value)


@njit
def _box_best(low: Array, high: Array, u: Array, order: Array, inside: Array) -> float:
    spare, value = 1.0, 0.0
    for x in order:
        spare -= low[x] * inside[x]
    for x in order:
        if inside[x]:
            extra = max(0.0, min(spare, high[x] - low[x]))
            spare, value = spare - extra, value + (low[x] + extra) * u[x]
    return float(value)


@njit
def _best(kind: int, pair: Array, u: Array, order: Array, most_visits: float) -> float:
    """The largest q·u, for values whose least is 0."""
    p, low, high, radius = pair[0], pair[1], pair[2], pair[3, 1]
    if kind <= LAPLACE:
        return _l1_best(p, radius, u, order)
    if kind == KL:
        return _kl_best(p, radius, u, order)
    inside = p > (0 if kind == UCRL3_NOSS else -1)
    kappa = 10 * u[order[0]] * inside.sum() / most_visits ** (2 / 3)
    inside[order[0]] = True
    for x in order:
        if not inside[x]:
            rest = _box_best(low, high, u, order, ~inside)
            if rest < min(kappa, _box_best(low, high, u, order, inside)):
                break
            inside[x] = True
    return _box_best(low, high, u, order, inside)


@njit
def _plan(c: Choices, sets: Array, u: Array, precision: float, most_visits: float) -> Array:
    """Extended value iteration on u, in place. It gives the action values of its last sweep."""
    S, A = sets.shape[:2]
    q, change, order = np.zeros((S, A)), np.zeros(S), np.arange(S)
    for _ in range(MAX_SWEEPS):
        for i in range(1, S):
            while i > 0 and u[order[i]] > u[order[i - 1]]:
                order[i], order[i - 1], i = order[i - 1], order[i], i - 1
        u -= u[order[-1]]
        for s in range(S):
            for a in range(A):
                ahead = _best(c.sets, sets[s, a], u, order, most_visits)
                q[s, a] = sets[s, a, 3, 0] + c.damping * (ahead - u[s])
            change[s] = q[s].max()
        if change.max() - change.min() < precision:
            return q
        u += change
    raise ArithmeticError("the subject's planner did not stop")


@njit
def _greedy(values: Array, ties: int) -> int:
    best, tied, top = 0, 0, values.max()
    for a in range(len(values)):
        if values[a] >= top - 1e-12:
            tied += 1
            if tied == 1 or ties == LAST or (ties > LAST and np.random.random() * tied < 1):  # noqa: NPY002
                best = a
    return best


@njit
def _pay(mean: float, noisy: bool) -> float:
    return 1.0 * (np.random.random() < mean) if noisy else mean  # noqa: NPY002


@njit
def episodic(c: Choices, laws: Array, means: Array, noisy: bool, T: int, seed: int) -> Array:
    """One row for each step: state, action, reward and episode."""
    np.random.seed(seed)  # noqa: NPY002
    S, A = means.shape
    moves, sums, squares = np.zeros((S, A, S)), np.zeros((S, A)), np.zeros((S, A))
    before, within, u, rows = np.zeros((S, A)), np.zeros((S, A)), np.zeros(S), np.zeros((T, 4))
    t, s, episode = 1, 0, 0
    while t <= T:
        before += within
        within[:], start, episode = 0, t, episode + 1
        u *= c.warm
        precision = c.tighter / (t if c.sets == BERNSTEIN else sqrt(t))
        q = _plan(c, _sets(c, t, T, moves, sums, squares), u, precision, max(1.0, before.max()))
        policy = [_greedy(q[x], c.ties) for x in range(S)]
        while t <= T:
            a = _greedy(q[s], c.ties) if c.ties == DRAWN_PER_STEP else policy[s]
            allowed = max(1.0, before[s, a]) + (c.episodes == ONE_MORE_PLAY)
            if t > start and within[s, a] >= allowed:
                break
            reward, draw, x = _pay(means[s, a], noisy), np.random.random(), 0  # noqa: NPY002
            while x < S - 1 and draw >= laws[s, a, x]:
                draw, x = draw - laws[s, a, x], x + 1
            rows[t - 1, 0], rows[t - 1, 1], rows[t - 1, 2], rows[t - 1, 3] = s, a, reward, episode
            moves[s, a, x] += 1
            within[s, a] += 1
            sums[s, a] += reward
            squares[s, a] += reward**2
            doubled, s, t = within[s, a] >= allowed, x, t + 1
            if doubled and c.episodes == ANY_PAIR:
                break
    return rows


@njit
def _kl_end(p: float, radius: float) -> float:
    low, high = p, 1.0
    while high - low > 1e-9:
        q = (low + high) / 2
        divergence = p * log(max(p, 1e-300) / q) + (1 - p) * log(max(1 - p, 1e-300) / (1 - q))
        low, high = (q, high) if divergence <= radius else (low, q)
    return low


@njit
def bandit(rule: int, c: float, lag: int, ties: int, means: Array, T: int, seed: int) -> Array:
    """The logarithm is of the step's number less `lag`, and `c` weighs KL-UCB's log log."""
    np.random.seed(seed)  # noqa: NPY002
    arms = len(means)
    pulls, sums, index, rows = np.zeros(arms), np.zeros(arms), np.zeros(arms), np.zeros((T, 4))
    for t in range(1, T + 1):
        for a in range(arms):
            if pulls[a] == 0:
                index[a] = 1e9
            elif rule == UCB1:
                index[a] = sums[a] / pulls[a] + sqrt(2 * log(t - lag) / pulls[a])
            else:
                level = log(max(3, t - lag))
                index[a] = _kl_end(sums[a] / pulls[a], (level + c * log(level)) / pulls[a])
        a = _greedy(index, ties)
        rows[t - 1, 1], rows[t - 1, 2] = a, _pay(means[a], True)
        pulls[a] += 1
        sums[a] += rows[t - 1, 2]
    return rows
