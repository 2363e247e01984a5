"""Find the largest index without computing every index at every step.

An index depends on time through a *level*, and grows with it. Within a window of steps, an arm
that is not pulled therefore stays below its *ceiling*, its index at the window's last level. The
ceilings are kept in a heap. While the top arm's index at the window's first level exceeds every
other ceiling, it is the choice. Otherwise indices are computed, for those arms only whose ceiling
reaches the best found. So the length of a window changes the cost, and never the action.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from optimist_core.algorithms.bandits import Bandit
from optimist_core.arrays import Floats, Integers
from optimist_core.task import Task
from optimist_fast.arrays import buffer, buffer_of
from optimist_fast.bandits.turns import Arms, Turn, choose, stays
from optimist_fast.compiling import generic, implements, inlined, kernel

TIE = Bandit.tie_tolerance
CLEAR = 2 * TIE
"""Indices this far apart are not tied, whatever the rounding."""

FIRST, LAST = 0, 1


@generic
def level(bound: Any, time: int) -> float:
    """The term of the index that depends on time, such as 2·log t."""
    raise NotImplementedError


@generic
def index(bound: Any, total: float, pulls: float, level: float) -> float:
    """The upper confidence bound of an arm with this total reward."""
    raise NotImplementedError


@generic
def exceeds(bound: Any, total: float, pulls: float, level: float, bar: float) -> bool:
    """Whether the index is above `bar`, more cheaply than by computing it."""
    raise NotImplementedError


class Leaders(NamedTuple):
    bound: Any  # implements `level`, `index` and `exceeds`
    window_end: Integers  # [1]
    levels: Floats  # at the FIRST and the LAST step of the window
    ceiling: Floats  # by node: the root is 1, node k has children 2k and 2k + 1, no arm is −inf
    arm: Integers  # by node
    node: Integers  # by arm
    contenders: Integers  # scratch: nodes
    indices: Floats  # scratch: of the contenders


def no_leaders(bound: Any, task: Task) -> Leaders:
    count = int(task.available.sum())
    return Leaders(
        bound,
        buffer(1, np.int64),
        buffer(2),
        buffer_of(np.full(2 * count + 2, -np.inf)),
        buffer_of(np.arange(-1, count), np.int64),
        buffer_of(np.arange(1, count + 1), np.int64),
        buffer(count, np.int64),
        buffer(count),
    )


@implements(choose, Leaders)
def _choose(leaders: Leaders, arms: Arms, previous: int, time: int, rng: Any) -> Turn:
    if time <= len(arms.pulls):
        return Turn(time - 1, time, 0.0, 0.0)
    catch_up(leaders, arms, previous, time)
    return lead(leaders, arms, time)


@implements(stays, Leaders)
def _stays(
    leaders: Leaders, turn: Turn, reward: float, total: float, pulls: float, rng: Any
) -> bool:
    return exceeds(leaders.bound, total, pulls, turn.level, turn.bar)


@inlined
def catch_up(leaders: Leaders, arms: Arms, previous: int, time: int) -> None:
    """Make the ceilings hold at step `time`, after pulls of arm `previous` alone."""
    if time > leaders.window_end[0]:
        _open_window(leaders, arms, time)
        return
    node = leaders.node[previous]
    ceiling = _index_of(leaders, arms, previous, leaders.levels[LAST])
    while node > 1 and leaders.ceiling[node // 2] < ceiling:
        _put(leaders, node, leaders.arm[node // 2], leaders.ceiling[node // 2])
        node //= 2
    _sink(leaders, node, previous, ceiling)


@inlined
def lead(leaders: Leaders, arms: Arms, time: int) -> Turn:
    """The turn of the arm with the largest index."""
    arm, floor = leaders.arm[1], leaders.levels[FIRST]
    bar = max(leaders.ceiling[2], leaders.ceiling[3]) + CLEAR
    if exceeds(leaders.bound, arms.totals[arm], arms.pulls[arm], floor, bar):
        return Turn(arm, leaders.window_end[0], floor, bar)
    return Turn(_best(leaders, arms, level(leaders.bound, time)), time, floor, bar)


@kernel
def _open_window(leaders: Leaders, arms: Arms, time: int) -> None:
    # The more the other arms were pulled, the closer their indices lie, and the shorter the window
    # must be. It has at least one step per arm, because opening it computes every arm's index.
    count, most_pulls = len(arms.pulls), 0.0
    for pulls in arms.pulls:
        most_pulls = max(most_pulls, pulls)
    leaders.window_end[0] = time + count + int(8 * time / (time - most_pulls + 64))
    leaders.levels[FIRST] = level(leaders.bound, time)
    leaders.levels[LAST] = level(leaders.bound, leaders.window_end[0])
    for node in range(count, 0, -1):
        arm = leaders.arm[node]
        _sink(leaders, node, arm, _index_of(leaders, arms, arm, leaders.levels[LAST]))


@kernel
def _best(leaders: Leaders, arms: Arms, now: float) -> int:
    """The reference's choice: among the tied arms the least pulled, then the first."""
    leaders.contenders[0], found, seen, best = 1, 1, 0, -np.inf
    while seen < found:
        node = leaders.contenders[seen]
        leaders.indices[seen] = _index_of(leaders, arms, leaders.arm[node], now)
        best, seen = max(best, leaders.indices[seen]), seen + 1
        for child in range(2 * node, 2 * node + 2):
            if leaders.ceiling[child] >= best - CLEAR:
                leaders.contenders[found], found = child, found + 1
    chosen, fewest = 0, np.inf
    for contender in range(found):
        arm = leaders.arm[leaders.contenders[contender]]
        pulls = arms.pulls[arm]
        preferred = pulls < fewest or (pulls == fewest and arm < chosen)
        if preferred and leaders.indices[contender] >= best - TIE:
            chosen, fewest = arm, pulls
    return chosen


@inlined
def _index_of(leaders: Leaders, arms: Arms, arm: int, at_level: float) -> float:
    return index(leaders.bound, arms.totals[arm], arms.pulls[arm], at_level)


@inlined
def _sink(leaders: Leaders, node: int, arm: int, ceiling: float) -> None:
    """Put an arm at `node` or below it."""
    while True:
        child = 2 * node + (leaders.ceiling[2 * node + 1] > leaders.ceiling[2 * node])
        if leaders.ceiling[child] <= ceiling:
            break
        _put(leaders, node, leaders.arm[child], leaders.ceiling[child])
        node = child
    _put(leaders, node, arm, ceiling)


@inlined
def _put(leaders: Leaders, node: int, arm: int, ceiling: float) -> None:
    leaders.arm[node], leaders.ceiling[node], leaders.node[arm] = arm, ceiling, node


class Hoeffding(NamedTuple):
    """The index mean + √(level/n), with level = weight·(log(t − lag) + offset)."""

    weight: float
    lag: int = 0
    offset: float = 0.0


MEAN_ALONE = Hoeffding(weight=0.0)


@implements(level, Hoeffding)
def _level(bound: Hoeffding, time: int) -> float:
    return bound.weight * (math.log(time - bound.lag) + bound.offset)


@implements(index, Hoeffding)
def _index(bound: Hoeffding, total: float, pulls: float, level: float) -> float:
    return (total + math.sqrt(level * pulls)) / pulls


@implements(exceeds, Hoeffding)
def _exceeds(bound: Hoeffding, total: float, pulls: float, level: float, bar: float) -> bool:
    shortfall = bar * pulls - total
    return shortfall * abs(shortfall) < level * pulls
