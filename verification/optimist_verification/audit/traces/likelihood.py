"""How well a form explains some telling episodes. This ranks causes, and never accuses."""

from collections.abc import Iterator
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
BLUNDER = 0.01
"""The weight of a much worse action. It keeps a few of them from outweighing all the rest."""
SURPRISE = 1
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
        for previous, start, pairs in self.episodes:
            problem = search.reconstruction.problem_at(start, previous)
            if search.refute(problem, pairs.ravel(), proved=False):
                return False
        return True

    def misfit(self, form: Form, enough: float = np.inf) -> float:
        """Minus the log-likelihood of the actions, or inf once that is more than `enough`.

        Tied actions share their chance, so radii that make all actions tie explain nothing.
        """
        total = 0.0
        for played, gaps in self._gaps(form):
            weights = 1 / (1 + gaps**2) + BLUNDER / (1 + gaps) ** 0.25
            total -= np.log((weights / weights.sum(axis=1, keepdims=True))[played]).sum()
            if total > enough:
                return np.inf
        return total

    def is_surprised(self, form: Form) -> bool:
        """Whether some action falls clearly short of the best, if perhaps within the precision."""
        return any(gaps[played].max() > SURPRISE for played, gaps in self._gaps(form))

    def _gaps(self, form: Form) -> Iterator[tuple[Flags, Floats]]:
        """For each episode the pairs played, and each pair's loss in units of a near tie."""
        cap = 1 if form.algorithm.has_sets and form.rewards == "cut" else np.inf
        for episode, held in zip(self.episodes, self._snapshots_of(form), strict=True):
            near_tie = NEAR_TIE * max(form.precision, (episode.start + 1) ** -0.5)
            rewards = np.minimum(cap, held.mean + form.reward_scale * held.bonus)
            transitions = scaled(held.transitions, held.statistics, form.transition_scale)
            sets = TransitionSets.exact(transitions, held.statistics, held.ranking)
            sweep = sets.iterate(rewards, held.values, Goal(near_tie / 2, max_sweeps=SWEEPS))
            held.values[:], scores = sweep.values, sweep.scores.reshape(episode.pairs.shape)
            yield episode.pairs, (scores.max(axis=1, keepdims=True) - scores) / near_tie

    def _snapshots_of(self, form: Form) -> list[Snapshot]:
        form = Form(
            form.algorithm, 1, 1, form.delta, 0, "usual", form.estimates, "cut", form.delta_factor
        )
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
        np.zeros(task.states),
    )
