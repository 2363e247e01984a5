"""IMED-RL on sparse counts. The fictitious sample's uniform law enters through the mean bias.

An index is a maximum over a stake, so any stake bounds it from below. The stake that was best the
last time usually shows that an action will not be played, and then no maximum is sought.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from optimist_core.algorithms.imed_rl import IMEDRL
from optimist_core.arrays import Flags, Floats
from optimist_core.task import Task
from optimist_fast.arrays import Indices, buffer, buffer_of
from optimist_fast.compiling import implements, inlined, kernel, summing
from optimist_fast.learners import make_stepper
from optimist_fast.simulation.sampling import OutcomeTable
from optimist_fast.stepwise import act, learn

PRECISION, MAX_SWEEPS = 1e-3, 3000
FICTITIOUS_REWARD = 0.5
LEAST_COST = 1e-12
MAX_NEWTON_STEPS = 200


class Tally(NamedTuple):
    """How often each pair has had each value. Pair i owns the rows first[i]:first[i + 1]."""

    first: Indices
    value: Any
    samples: Floats
    row: Indices  # of each outcome


class Imed(NamedTuple):
    rewards: Tally
    successors: Tally
    visits: Floats  # [pairs]
    share: Floats  # [pairs], 1/(N + 1)
    reward_sum: Floats  # [pairs]
    available: Flags  # [pairs]
    skeleton: Flags  # [pairs]
    stake: Floats  # [pairs], the latest x·(B − γ), in [0, 1]
    bias: Floats  # [S], with least entry 0
    scratch: Floats  # [S]: the next bias, or one pair's law
    scores: Floats  # [A]: potentials, and then indices
    adds_log_bound: bool  # K + log B takes the place of K
    logs_cost: bool  # and its logarithm that of log N
    tolerance: float
    rng: Generator


def _tally(outcomes: OutcomeTable, values: Any) -> Tally:
    pairs = np.arange(len(outcomes.first))
    distinct, code = np.unique(values, return_inverse=True)
    owner = np.repeat(pairs[:-1], np.diff(outcomes.first))
    keys, row = np.unique(owner * len(distinct) + code, return_inverse=True)
    first = np.searchsorted(keys, pairs * len(distinct)).astype(np.uint32)
    return Tally(first, distinct[keys % len(distinct)], buffer(len(keys)), row.astype(np.uint32))


@make_stepper.register
def build(algorithm: IMEDRL, task: Task, outcomes: OutcomeTable, rng: Generator) -> Imed:
    available = task.available.flatten()
    return Imed(
        _tally(outcomes, outcomes.unit_reward),
        _tally(outcomes, outcomes.next_state),
        buffer(len(available)),
        buffer_of(np.ones(len(available))),
        buffer_of(np.full(len(available), FICTITIOUS_REWARD)),
        available,
        buffer_of(available, np.bool_),
        buffer(len(available)),
        buffer(task.states),
        buffer(task.states),
        buffer(task.actions),
        algorithm.index != "paper",
        algorithm.index == "code",
        algorithm.tie_tolerance,
        rng,
    )


@implements(learn, Imed)
def _learn(
    imed: Imed, state: int, action: int, reward: float, next_state: int, outcome: int
) -> None:
    first, actions = state * len(imed.scores), len(imed.scores)
    pair, row = first + action, imed.rewards.row[outcome]
    imed.rewards.samples[row] += 1
    imed.successors.samples[imed.successors.row[outcome]] += 1
    imed.reward_sum[pair] += imed.rewards.value[row]
    imed.visits[pair] += 1
    imed.share[pair] = 1 / (imed.visits[pair] + 1)
    most = 1.0
    for pair in range(first, first + actions):
        most = max(most, imed.visits[pair])
    enough = math.log(most) ** 2
    for pair in range(first, first + actions):
        imed.skeleton[pair] = imed.available[pair] and imed.visits[pair] >= enough


@implements(act, Imed)
def _act(imed: Imed, state: int) -> int:
    first, untried = state * len(imed.scores), False
    for action in range(len(imed.scores)):
        is_new = imed.available[first + action] and imed.visits[first + action] == 0
        imed.scores[action] = 0.0 if is_new else np.inf
        untried |= is_new
    if not untried:
        _write_indices(imed, first, _solve_skeleton(imed))
    return _draw_least(imed.scores, imed.tolerance, imed.rng)


@inlined
def _draw_least(scores: Floats, tolerance: float, rng: Generator) -> int:
    least, tied = np.inf, 0
    for score in scores:
        least = min(least, score)
    for score in scores:
        tied += score <= least + tolerance
    skipped = int(rng.random() * tied) if tied > 1 else 0
    for action, score in enumerate(scores):
        skipped -= score <= least + tolerance
        if skipped < 0:
            return action
    return -1


@inlined
def _potential(imed: Imed, pair: Any, mean_bias: float) -> float:
    successors, total = imed.successors, imed.reward_sum[pair] + mean_bias
    for row in range(successors.first[pair], successors.first[pair + np.uint64(1)]):
        total += successors.samples[row] * imed.bias[successors.value[row]]
    return float(total * imed.share[pair])


@summing
def _mean(values: Floats) -> float:
    total = 0.0
    for position in range(len(values)):
        total += values[position]
    return total / len(values)


@inlined
def _solve_skeleton(imed: Imed) -> float:
    """Bring the bias up to date, and return its greatest entry."""
    bias, actions, top = imed.bias, len(imed.scores), 0.0
    for _ in range(MAX_SWEEPS):
        mean_bias, least = _mean(bias), np.inf
        for state in range(len(bias)):
            best = -np.inf
            for action in range(actions):
                pair = np.uint64(state * actions + action)
                if imed.skeleton[pair]:
                    best = max(best, _potential(imed, pair, mean_bias))
            imed.scratch[state], least = best, min(least, best)
        change = top = 0.0
        for state in range(len(bias)):
            value = imed.scratch[state] - least
            change, top, bias[state] = max(change, abs(value - bias[state])), max(top, value), value
        if change < PRECISION:
            break
    return top


@inlined
def _write_indices(imed: Imed, first: int, top: float) -> None:
    """Each action's index, or a lower bound on it that exceeds the least index."""
    scores, mean_bias, best, fewest = imed.scores, _mean(imed.bias), -np.inf, np.inf
    for action in range(len(scores)):
        pair = np.uint64(first + action)
        scores[action] = _potential(imed, pair, mean_bias) if imed.available[pair] else -np.inf
        best = max(best, scores[action])
    for action in range(len(scores)):
        if scores[action] >= best - imed.tolerance:
            fewest = min(fewest, imed.visits[first + action])
    greedy_index = math.log(fewest)
    for action in range(len(scores)):
        n = imed.visits[first + action]
        if not imed.available[first + action]:
            scores[action] = np.inf
        elif scores[action] >= best - imed.tolerance:
            scores[action] = greedy_index if n == fewest else math.log(n)
        else:
            bar = greedy_index + 2 * imed.tolerance
            scores[action] = index_up_to(imed, first + action, top, 1 + top - best, bar)


@inlined
def _index(imed: Imed, n: float, offset: float, divergence: float) -> float:
    cost = divergence + offset
    logged = max(cost, LEAST_COST) if imed.logs_cost else n
    return n * cost + math.log(logged)


@kernel
def index_up_to(imed: Imed, pair: int, top: float, room: float, bar: float) -> float:
    """The index of a pair that is not greedy, or a lower bound above `bar`. `room` is B − γ."""
    n = imed.visits[pair]
    offset = math.log(1 + top) if imed.adds_log_bound else 0.0
    bound = _index(imed, n, offset, 0.0)
    if bound > bar:
        return bound
    _write_law(imed, pair)
    largest = 1 - (0.01 * room / (1 + top) if imed.adds_log_bound else 1e-12)
    stake = min(imed.stake[pair], largest)
    bound = _index(imed, n, offset, _expect(imed, pair, top, room, stake, False)[0])
    if bound > bar:
        return bound
    stake = imed.stake[pair] = _best_stake(imed, pair, top, room, stake, largest)
    return _index(imed, n, offset, _expect(imed, pair, top, room, stake, False)[0])


@inlined
def _write_law(imed: Imed, pair: int) -> None:
    law, successors = imed.scratch, imed.successors
    for state in range(len(law)):
        law[state] = imed.share[pair] / len(law)
    for row in range(successors.first[pair], successors.first[pair + 1]):
        law[successors.value[row]] += successors.samples[row] * imed.share[pair]


@inlined
def _best_stake(
    imed: Imed, pair: int, top: float, room: float, stake: float, largest: float
) -> float:
    """Newton's method on the slope, which halves the bracket when a step would leave it."""
    if _expect(imed, pair, top, room, largest, True)[0] >= 0:
        return largest
    low, high = 0.0, largest
    for _ in range(MAX_NEWTON_STEPS):
        slope, curvature = _expect(imed, pair, top, room, stake, True)
        low, high = (stake, high) if slope > 0 else (low, stake)
        step = slope / curvature
        if abs(step) <= 1e-9 * min(stake, 1 - stake) + 1e-16:
            break
        stake = stake + step if low < stake + step < high else (low + high) / 2
    return stake


@kernel
def _expect(
    imed: Imed, pair: int, top: float, room: float, stake: float, derivatives: bool
) -> tuple[float, float]:
    """E log(1 + stake·Y) for Y = (γ − R − b(X))/(B − γ), or its slope and minus its curvature."""
    rewards, law, per_room = imed.rewards, imed.scratch, 1 / room
    start, total, curvature = np.int64(rewards.first[pair]), 0.0, 0.0
    for row in range(start - 1, np.int64(rewards.first[pair + 1])):
        count = rewards.samples[row] if row >= start else 1.0
        if count == 0:
            continue
        missed = 1 - (rewards.value[row] if row >= start else FICTITIOUS_REWARD)
        for state in range(len(law)):
            gain = (missed + (top - imed.bias[state])) * per_room - 1
            if derivatives:
                ratio = gain / (1 + stake * gain)
                total += count * law[state] * ratio
                curvature += count * law[state] * ratio * ratio
            else:
                total += count * law[state] * math.log(1 + stake * gain)
    return total * imed.share[pair], curvature * imed.share[pair]
