"""Generated inputs, leaning towards ties, zeros, huge counts, one state and periodic models."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.typing import NDArray

from optimist_core.arrays import Flags, Floats, Integers
from optimist_core.mdp import MDP
from optimist_core.task import PlanningRules, Task
from optimist_reference.loop import Statistics

Scalar = TypeVar("Scalar", bound=np.generic)

MAX_COUNT = 10**12

counts = st.one_of(
    st.just(0),
    st.integers(1, 5),
    st.integers(1, 3000),
    st.sampled_from([10**k for k in range(2, 13)]),
    st.integers(1, MAX_COUNT),
)
unit_rewards = st.sampled_from([0, 0.5, 1]) | st.floats(0, 1, allow_subnormal=False)
deltas = st.sampled_from([0.05, 0.5, 0.999, 1e-12]) | st.floats(1e-6, 0.99)


@dataclass(frozen=True)
class Snapshot:
    """All that a learner knows when an episode starts."""

    task: Task
    counts: Integers
    reward_mean: Floats
    reward_variance: Floats
    time: int

    def statistics(self) -> Statistics:
        statistics = Statistics(self.task.states, self.task.actions)
        statistics.counts = self.counts
        statistics.reward_mean, statistics.reward_variance = self.reward_mean, self.reward_variance
        return statistics

    def with_rules(self, rules: PlanningRules) -> "Snapshot":
        return replace(self, task=replace(self.task, rules=rules))


def value_vectors(states: int) -> st.SearchStrategy[Floats]:
    """Values with least entry 0, as a planner holds them."""
    entries = st.integers(0, 3) | st.floats(0, 100, allow_subnormal=False)
    return _tables(np.float64, (states,), entries).map(lambda values: values - values.min())


@st.composite
def availability(draw: st.DrawFn, max_states: int, max_actions: int = 3) -> Flags:
    shape = draw(st.integers(1, max_states)), draw(st.integers(1, max_actions))
    available: Flags = ~draw(arrays(np.bool_, shape, fill=st.just(False)))
    available[~available.any(axis=1), -1] = True
    return available


@st.composite
def count_tables(draw: st.DrawFn, available: Flags, entries: st.SearchStrategy[int]) -> Integers:
    """[S, A, S]: arbitrary, a periodic cycle, or sparse with one size of count for all pairs."""
    states, actions = available.shape
    kind = draw(st.sampled_from(["any", "sparse", "cycle"]))
    table: Integers
    if kind == "any":
        table = draw(arrays(np.int64, (states, actions, states), elements=entries))
    elif kind == "sparse":
        rng = np.random.default_rng(draw(st.integers(0, 2**32)))
        laws = rng.dirichlet(np.full(states, 0.2), (states, actions))
        table = rng.multinomial(draw(entries), laws)
    else:
        cycle = np.roll(np.eye(states, dtype=np.int64), 1, axis=1)
        table = cycle[:, np.newaxis] * draw(_tables(np.int64, (states, actions, 1), entries))
    return table * available[..., np.newaxis]


@st.composite
def snapshots(draw: st.DrawFn, max_states: int = 7) -> Snapshot:
    available = draw(availability(max_states))
    table = draw(count_tables(available, counts))
    rewards = _tables(np.float64, available.shape, unit_rewards)
    mean = draw(rewards) * table.any(axis=2)
    variance = draw(rewards) * mean * (1 - mean)
    told = draw(rewards) * available if draw(st.integers(0, 3)) == 3 else None
    time = draw(st.just(1 + int(table.sum())) | st.integers(1, 10**4))
    task = Task(available, (0, 1), draw(deltas), time + draw(st.integers(10, 10**6)), told)
    return Snapshot(task, table, mean, variance, time)


@dataclass(frozen=True)
class Tables:
    """The arguments of a model, so that a counterexample prints in full."""

    transitions: Floats
    rewards: Floats
    available: Flags
    bernoulli: bool
    start: int

    def mdp(self) -> MDP:
        ends = min(0, self.rewards.min()), max(1, self.rewards.max())
        return MDP(
            self.transitions,
            self.rewards,
            noise="bernoulli" if self.bernoulli else None,
            reward_range=ends if self.bernoulli else None,
            available=self.available,
            start=self.start,
        )


@st.composite
def model_tables(draw: st.DrawFn, max_states: int = 5) -> Tables:
    """Any model, communicating or not, with rewards in any units."""
    available = draw(availability(max_states))
    weights = draw(count_tables(available, st.integers(0, 20) | st.just(1000)))
    stay = np.eye(len(available), dtype=np.int64)[:, np.newaxis]
    weights = np.where(weights.any(axis=2, keepdims=True), weights, stay)
    scale, offset = draw(st.sampled_from([(1, 0), (8, -3)]))
    return Tables(
        weights / weights.sum(axis=2, keepdims=True),
        scale * draw(_tables(np.float64, available.shape, unit_rewards)) + offset,
        available,
        draw(st.booleans()),
        draw(st.integers(0, len(available) - 1)),
    )


def _tables(
    dtype: type[Scalar], shape: tuple[int, ...], entries: st.SearchStrategy[float]
) -> st.SearchStrategy[NDArray[Scalar]]:
    return arrays(dtype, shape, elements=entries, fill=st.nothing())
