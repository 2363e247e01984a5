"""How well a form explains some telling episodes. This ranks causes, and never accuses."""

from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from optimist_core.arrays import Flags, Floats
from optimist_fast.statistics import Statistics
from optimist_verification.audit.refutation import Goal, TransitionSets
from optimist_verification.audit.traces.forms import Form
from optimist_verification.audit.traces.reconstruction import History, Reconstruction, scaled
from optimist_verification.audit.traces.search import EpisodeSearch

EPISODES = 48
NEAR_TIE = 0.05
"""The gap, as a share of the precision, at which an action is half as likely as the best."""
SWEEPS = 300


class Played(NamedTuple):
    previous: int
    start: int
    pairs: Flags  # [S, A]


class Snapshot(NamedTuple):
    transitions: Any
    statistics: Statistics
    ranking: Any
    mean: Floats
    bonus: Floats
    near_tie: float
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
        self._snapshots: dict[Form, list[Snapshot]] = {}

    def add(self, step: int) -> bool:
        """Take in the episode that holds `step`. False if it is there already."""
        episode = next(one for one in reversed(self.all) if one.start <= step)
        if is_new := all(one.start != episode.start for one in self.episodes):
            self.episodes.insert(0, episode)
            self._snapshots.clear()
        return is_new

    def allows(self, form: Form) -> bool:
        search = EpisodeSearch(form, self.history)
        for previous, start, pairs in self.episodes:
            problem = search.reconstruction.problem_at(start, previous)
            if search.refute(problem, pairs.ravel(), proved=False):
                return False
        return True

    def misfit(self, form: Form, enough: float = np.inf) -> float:
        """Minus the log-likelihood of the actions, or inf once that is more than `enough`.

        Tied actions share their chance, so radii that make all actions tie explain nothing.
        """
        available, total = self.history.trace.task.available, 0.0
        cap = 1 if form.algorithm.has_sets and form.rewards == "cut" else np.inf
        for episode, held in zip(self.episodes, self._snapshots_of(form), strict=True):
            rewards = np.minimum(cap, held.mean + form.reward_scale * held.bonus)
            transitions = scaled(held.transitions, held.statistics, form.transition_scale)
            sets = TransitionSets.exact(transitions, held.statistics, held.ranking)
            sweep = sets.iterate(rewards, held.values, Goal(held.near_tie / 2, max_sweeps=SWEEPS))
            held.values[:], scores = sweep.values, sweep.scores.reshape(available.shape)
            weights = 1 / (1 + ((scores.max(axis=1, keepdims=True) - scores) / held.near_tie) ** 2)
            total -= np.log((weights / weights.sum(axis=1, keepdims=True))[episode.pairs]).sum()
            if total > enough:
                return np.inf
        return total

    def _snapshots_of(self, form: Form) -> list[Snapshot]:
        form = replace(form, reward_scale=1, transition_scale=1, precision=0, rewards="cut")
        if form not in self._snapshots:
            reconstruction = Reconstruction(form, self.history)
            self._snapshots[form] = [_snapshot(reconstruction, one) for one in self.episodes]
        return self._snapshots[form]


def _snapshot(reconstruction: Reconstruction, episode: Played) -> Snapshot:
    learner, task = reconstruction.learner_at(episode.start, episode.previous), reconstruction.task
    mean, bonus = reconstruction.means_and_bonuses(learner)
    return Snapshot(
        *deepcopy((learner.models.transitions, learner.statistics, learner.plan.ranking)),
        np.where(task.available.ravel(), mean, -np.inf),
        bonus,
        NEAR_TIE / np.sqrt(episode.start + 1),
        np.zeros(task.states),
    )
