"""Value iteration on confidence sets, with some choices fixed.

Each operator T here is monotone and commutes with adding a constant. So for any u and v, where
u − v is greatest, Tu − u ≤ Tv − v. The audits conclude only from that and from one sweep. An
iteration that has not converged gives a weaker bound, and never a wrong one.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from optimist_core.arrays import Flags, Floats
from optimist_fast.compiling import entry, kernel
from optimist_fast.sets.plausible import inner_maximum
from optimist_fast.sets.ranking import Ranking, rank_states
from optimist_fast.statistics import Statistics

MAX_SWEEPS = 20_000
MAX_BACKUPS = 5 * 10**7
"""Sweeps × entries in one call, so that Ctrl-C is noticed."""
DAMPING = 0.9


class Sweep(NamedTuple):
    values: Floats  # u, with least entry 0
    scores: Floats  # [pairs], the reward plus the inner maximum
    gains: Floats  # Tu − u


class Goal(NamedTuple):
    """When an iteration stops, and how its operator is changed."""

    tolerance: float  # on the span of the gains
    bar: float = np.nan  # stop once all gains lie on one side of this
    anchor: int = -1  # a state that is made absorbing
    anchor_gain: float = 0.0
    top_gain: float = np.inf  # no value rises above the greatest one plus this
    max_span: float = np.inf  # of the values
    max_sweeps: int = MAX_SWEEPS


class TransitionSets(NamedTuple):
    """The transition sets of all pairs, in the fast twin's form."""

    transitions: Any
    statistics: Statistics
    ranking: Ranking
    loss: Floats
    """[pairs], what is taken off each inner maximum, down to the maximum over `core`."""
    core: Any

    @classmethod
    def exact(cls, transitions: Any, statistics: Statistics, ranking: Ranking) -> Self:
        return cls(transitions, statistics, ranking, np.zeros(len(statistics.visits)), transitions)

    def iterate(
        self, rewards: Floats, values: Floats, goal: Goal, played: Flags | None = None
    ) -> Sweep:
        """Iterate from `values`. A state takes its worst `played` pair, or else its best pair."""
        sweep = Sweep(values - values.min(), np.empty(len(rewards)), np.empty(len(values)))
        sweeps = min(goal.max_sweeps, 1 + MAX_BACKUPS // len(self.statistics.seen))
        played = np.zeros(len(rewards), np.bool_) if played is None else played
        _iterate(*self, rewards, played, *sweep, goal._replace(max_sweeps=sweeps))
        return sweep


@kernel
def _maximum(transitions: Any, statistics: Statistics, ranking: Ranking, pair: int) -> float:
    return inner_maximum(transitions, statistics, ranking, pair)


@entry
def _iterate(
    transitions: Any,
    statistics: Statistics,
    ranking: Ranking,
    loss: Floats,
    core: Any,
    rewards: Floats,
    played: Flags,
    values: Floats,
    scores: Floats,
    gains: Floats,
    goal: Goal,
) -> None:
    actions = len(scores) // len(values)
    for sweep in range(1, goal.max_sweeps + 1):
        rank_states(ranking, statistics, values, sweep == 1)
        least, greatest, floor = np.inf, -np.inf, np.inf
        for state in range(len(values)):
            best, worst = -np.inf, np.inf
            for pair in range(state * actions, (state + 1) * actions):
                future = _maximum(transitions, statistics, ranking, pair)
                if loss[pair] > 0:
                    future = max(future - loss[pair], _maximum(core, statistics, ranking, pair))
                scores[pair] = rewards[pair] + future
                best = max(best, scores[pair])
                worst = min(worst, scores[pair] if played[pair] else np.inf)
            backed_up = min(best, worst, ranking.values[0] + goal.top_gain)
            gain = goal.anchor_gain if state == goal.anchor else backed_up - values[state]
            gains[state], least, greatest = gain, min(least, gain), max(greatest, gain)
            floor = min(floor, values[state] + DAMPING * gain)
        decided = greatest - least < goal.tolerance or greatest < goal.bar or least >= goal.bar
        if decided or ranking.values[0] > goal.max_span or sweep == goal.max_sweeps:
            return
        for state in range(len(values)):
            values[state] += DAMPING * gains[state] - floor
