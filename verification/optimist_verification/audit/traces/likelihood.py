"""How well a form explains some telling episodes. This ranks causes, and never accuses."""

from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from optimist_core.arrays import Flags, Floats
from optimist_fast.compiling import entry, kernel
from optimist_fast.episodic import EpisodicLearner
from optimist_fast.statistics import Statistics
from optimist_verification.audit.refutation import Goal, Sweep, TransitionSets, run_sweeps
from optimist_verification.audit.traces.forms import Form
from optimist_verification.audit.traces.reconstruction import History, Reconstruction, scaled
from optimist_verification.audit.traces.search import EpisodeSearch

EPISODES = 48
NEAR_TIE = 0.05
"""The gap, as a share of the precision, at which an action is half as likely as the best."""
BLUNDER = 0.01
"""The weight of a much worse action. It keeps a few of them from outweighing all the rest."""
SURPRISE = 1
MOSTLY = 0.9
SWEEPS = 300


class Played(NamedTuple):
    previous: int
    start: int
    pairs: Flags  # [S, A]


class Snapshots(NamedTuple):
    """What the learner knew, with a first axis for the episodes."""

    learner: EpisodicLearner  # its arrays are overwritten with each episode in turn
    transitions: Any
    factor: float  # that brings `transitions` to their full size
    statistics: Statistics
    mean: Floats
    bonus: Floats
    precision: Floats
    values: Floats


def plain_episodes(search: EpisodeSearch) -> list[Played] | None:
    """The episodes of a learner with one action a state, which do not depend on its radii.

    None if the given starts break the form's rule for ending an episode.
    """
    episodes, previous, start = [], 0, 0
    while start < len(search.trace):
        first_plays = search.first_plays(start)
        ends, finding = search.ends(start, first_plays)
        if finding:
            return None
        pairs = (first_plays < ends[0]).reshape(search.trace.task.available.shape)
        episodes.append(Played(previous, start, pairs))
        previous, start = start, int(ends[0])
    return episodes


class Sample:
    """The episodes on both sides of a change of action, as those pin the radii down."""

    def __init__(self, history: History, episodes: list[Played]) -> None:
        self.history, self.all = history, episodes
        last_seen = np.zeros(history.trace.task.states, np.int64)
        policy, telling = np.zeros_like(episodes[0].pairs), {len(episodes) - 1}
        for number, (_, _, pairs) in enumerate(episodes):
            visited = pairs.any(axis=1)
            changed = visited & (pairs != policy).any(axis=1)
            if changed.any():
                telling |= {number, int(last_seen[changed].max())}
            policy[visited], last_seen[visited] = pairs[visited], number
        latest_first = sorted(telling, reverse=True)
        places = (np.linspace(0, 1, EPISODES) ** 2 * (len(telling) - 1)).astype(np.int64)
        places = np.maximum(places, np.arange(EPISODES))[: len(telling)]
        self.episodes = [episodes[latest_first[place]] for place in places]
        self._snapshots: dict[Form, Snapshots] = {}
        self._allowed: dict[Form, bool] = {}

    def add(self, step: int) -> bool:
        """Take in the episode that holds `step`. False if it is there already."""
        episode = next(one for one in reversed(self.all) if one.start <= step)
        if is_new := all(one.start != episode.start for one in self.episodes):
            self.episodes.insert(0, episode)
            self._snapshots.clear()
            self._allowed.clear()
        return is_new

    def allows(self, form: Form) -> bool:
        """Whether the audit's own tests refute none of these episodes."""
        form = replace(form, ends="usual")
        if form not in self._allowed:
            self._allowed[form] = self._allows(form)
        return self._allowed[form]

    def _allows(self, form: Form) -> bool:
        search = EpisodeSearch(form, self.history)
        return not any(
            search.refute(search.reconstruction.problem_at(start, previous), pairs.ravel(), False)
            for previous, start, pairs in self.episodes
        )

    def misfit(self, form: Form, cold: bool = False) -> float:
        """Minus the log-likelihood of the actions.

        Tied actions share their chance, so radii that make all actions tie explain nothing.
        """
        played, gaps = self._gaps(form, cold)
        weights = 1 / (1 + gaps**2) + BLUNDER / (1 + gaps) ** 0.25
        return float(-np.log((weights / weights.sum(axis=2, keepdims=True))[played]).sum())

    def is_surprised(self, form: Form) -> bool:
        """Whether some action falls clearly short of the best, if perhaps within the precision."""
        played, gaps = self._gaps(form)
        return bool(gaps[played].max() > SURPRISE)

    def is_mostly_tied(self, form: Form) -> bool:
        """Whether nearly every action could have been played in place of the one that was."""
        played, gaps = self._gaps(form)
        others = gaps[played.any(axis=2, keepdims=True) & ~played & np.isfinite(gaps)]
        return bool(np.count_nonzero(others <= SURPRISE) > MOSTLY * len(others))

    def _gaps(self, form: Form, cold: bool = False) -> tuple[Flags, Floats]:
        """The pairs played, and each pair's loss in units of a near tie, as [episodes, S, A].

        A `cold` planner starts from 0 and stops at its precision. Any other is taken to converge.
        """
        held, played = self._snapshots_of(form), np.array([one.pairs for one in self.episodes])
        times = np.array([one.start + 1 for one in self.episodes])
        near_tie = NEAR_TIE / np.sqrt(times)
        tolerances = np.maximum(form.precision, held.precision) if cold else near_tie / 2
        values = np.zeros_like(held.values) if cold else held.values
        cap = 1 if form.algorithm.has_sets and form.rewards == "cut" else np.inf
        rewards = np.minimum(cap, held.mean + form.reward_scale * held.bonus)
        stacked = scaled(held.transitions, held.statistics, held.factor * form.transition_scale)
        one, scores = held.learner, np.empty_like(rewards)
        sets = TransitionSets.exact(one.models.transitions, one.statistics, one.plan.ranking)
        sweeps, none = (
            Sweep(values, scores, values[0].copy()),
            np.zeros(played[0].size, bool),
        )
        _plan_each(sets, stacked, held.statistics, rewards, tolerances, sweeps, none)
        scores = scores.reshape(played.shape)
        return played, (scores.max(axis=2, keepdims=True) - scores) / near_tie[:, None, None]

    def _snapshots_of(self, form: Form) -> Snapshots:
        form = replace(form, reward_scale=1, transition_scale=1, precision=0)
        form = replace(form, ends="usual", rewards="cut")
        if form not in self._snapshots:
            self._snapshots[form] = _snapshots(Reconstruction(form, self.history), self.episodes)
        return self._snapshots[form]


def _snapshots(reconstruction: Reconstruction, episodes: list[Played]) -> Snapshots:
    rows, task = [], reconstruction.task
    for previous, start, _ in episodes:
        learner = reconstruction.learner_at(start, previous)
        sets, factor = reconstruction.scalable_sets(learner)
        rows.append(deepcopy((sets, learner.statistics, reconstruction.means_and_bonuses(learner))))
    arrays, counts, (mean, bonus) = (
        [np.stack(field) for field in zip(*part, strict=True)] for part in zip(*rows, strict=True)
    )
    statistics = Statistics(*counts)._replace(first=learner.statistics.first)
    mean, values = (
        np.where(task.available.ravel(), mean, -np.inf),
        np.zeros((len(rows), task.states)),
    )
    precision = np.array([reconstruction.evidence.precision(one.start + 1) for one in episodes])
    return Snapshots(
        learner, type(sets)(*arrays), factor, statistics, mean, bonus, precision, values
    )


@entry
def _plan_each(
    sets: TransitionSets,
    transitions: Any,
    statistics: Any,
    rewards: Floats,
    tolerances: Floats,
    sweeps: Sweep,
    none: Flags,
) -> None:
    """One call for all episodes, as a call from Python costs more than a small plan."""
    own = sets.statistics
    for k in range(len(rewards)):
        for field in range(len(transitions)):
            _copy(transitions[field][k], sets.transitions[field])
        _copy(statistics.samples[k], own.samples)
        _copy(statistics.visits[k], own.visits)
        _copy(statistics.seen[k], own.seen)
        _copy(statistics.last_seen[k], own.last_seen)
        goal = Goal(tolerances[k], np.nan, -1, 0.0, np.inf, np.inf, SWEEPS)
        run_sweeps(
            sets, rewards[k], none, Sweep(sweeps.values[k], sweeps.scores[k], sweeps.gains), goal
        )


@kernel
def _copy(source: Any, target: Any) -> None:
    for i in range(len(source)):
        target[i] = source[i]
