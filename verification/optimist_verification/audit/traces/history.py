"""What a learner knew before any step of a trace, in time that does not grow with the trace."""

import numpy as np

from optimist_core.arrays import Integers
from optimist_core.mdp import MDP
from optimist_fast.arrays import Indices
from optimist_fast.statistics import Statistics, make_layout
from optimist_verification.audit.traces.steps import Trace


class Occurrences:
    """The steps at which each key came."""

    def __init__(self, keys: Integers | Indices, size: int, never: int) -> None:
        self.never = never
        self.steps = np.argsort(keys.astype(np.min_scalar_type(size)), kind="stable")
        self._origins = np.arange(size) * never
        self._codes = self._origins[keys[self.steps]] + self.steps
        self.first = np.searchsorted(self._codes, self._origins)
        self.total = np.diff(self.first, append=len(keys))
        self._padded = np.append(self.steps, never)

    def before(self, step: int) -> Integers:
        return np.searchsorted(self._codes, self._origins + step) - self.first

    def step_of(self, earlier: Integers) -> Integers:
        """When each key came after `earlier` other times, or `never`."""
        return self._padded[np.where(earlier < self.total, self.first + earlier, -1)]


class History:
    def __init__(self, trace: Trace) -> None:
        self.trace, steps, pairs = trace, len(trace), trace.task.available.size
        frame, outcome = _frame(trace)
        self.layout = layout = make_layout(frame, trace.task.colouring)
        self.leader = layout.leader.astype(np.int64)
        self.plays = Occurrences(trace.pair, pairs, steps)
        self.pooled = Occurrences(self.leader[trace.pair], pairs, steps)
        self._moves = Occurrences(layout.entry[outcome], len(layout.successor), steps)

        first = layout.first.astype(np.int64)
        self._owner = np.repeat(np.arange(pairs), np.diff(first))
        self._source = np.arange(first[-1]) + (first[self.leader] - first[:-1])[self._owner]

        # Sums of offsets from a pair's first reward keep the variance of a fixed reward at 0.
        rewards = np.append(trace.reward[self.pooled.steps], 0)
        self._base = rewards[self.pooled.first]
        offsets = np.append(0, rewards[:-1] - np.repeat(self._base, self.pooled.total))
        self._sums = np.cumsum([offsets, offsets**2], axis=1)

    def visits(self, step: int) -> Integers:
        """Of each pair's colour, before `step`."""
        return self.pooled.before(step)[self.leader]

    def restore(self, statistics: Statistics, step: int) -> None:
        """Overwrite the statistics with those of the steps before `step`."""
        samples, visits = self._moves.before(step)[self._source], self.visits(step)
        statistics.samples[:], statistics.visits[:] = samples, visits
        statistics.seen[:] = np.argsort(2 * self._owner + (samples == 0), kind="stable")
        seen = np.bincount(self._owner[samples > 0], minlength=len(visits))
        statistics.last_seen[:] = statistics.first[:-1] + seen
        first = self.pooled.first[self.leader]
        shift, square = (self._sums[:, first + visits] - self._sums[:, first]) / visits.clip(1)
        statistics.reward_mean[:] = (self._base[self.leader] + shift).clip(0, 1) * (visits > 0)
        statistics.reward_variance[:] = (square - shift**2).clip(0)


def _frame(trace: Trace) -> tuple[MDP, Integers]:
    """A model that lists every move of the trace, and the outcome of each step but the last."""
    task = trace.task
    moves = trace.pair[:-1] * task.states + trace.state[1:]
    listed = np.union1d(moves, np.flatnonzero(task.available) * task.states)
    pair, successor = np.divmod(listed, task.states)
    state, action = np.divmod(pair, task.actions)
    frame = MDP.from_outcomes(
        state,
        action,
        successor,
        1 / np.bincount(pair)[pair],
        np.zeros(len(pair)),
        action_labels=range(task.actions),
    )
    return frame, np.searchsorted(listed, moves)
