"""What a learner knew at any step of a trace, and what its planner had to solve there."""

from dataclasses import dataclass
from functools import singledispatch
from typing import Any

import numpy as np

from optimist_core.algorithms.base import Algorithm
from optimist_core.algorithms.ucrl import UCRLMix
from optimist_core.arrays import Floats, Integers
from optimist_core.mdp import MDP
from optimist_fast.arrays import Indices
from optimist_fast.compiling import entry
from optimist_fast.episodic import EpisodicLearner, renew
from optimist_fast.learners import make_learner
from optimist_fast.planners.noss import Noss
from optimist_fast.planners.scopt import ScOpt
from optimist_fast.sets.box import Boxes
from optimist_fast.sets.kl import KLBalls
from optimist_fast.sets.l1 import L1Balls
from optimist_fast.statistics import Statistics, make_layout
from optimist_reference.learners.ucrl_mix import reward_bound
from optimist_verification.audit.refutation import PlanningProblem, TransitionSets
from optimist_verification.audit.traces.steps import Trace
from optimist_verification.learners import evidence_for

NOSS_GAMMA = 10
VARIANCE_DRIFT = 2.0**-9
"""What a variance taken from float32 sums of squares can do to a radius, per √mean."""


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
    """What a learner knew before any step, in time that does not grow with the trace."""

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
    columns = state, action, successor, 1 / np.bincount(pair)[pair], np.zeros(len(pair))
    frame = MDP.from_outcomes(*columns, action_labels=range(task.actions))
    return frame, np.searchsorted(listed, moves)


@dataclass(frozen=True)
class Form:
    """An algorithm, or a common departure from it."""

    algorithm: Algorithm
    scale: float = 1
    uncut: bool = False
    eager: bool = False

    def __str__(self) -> str:
        departures = {
            f" with all radii scaled by {self.scale:g}": self.scale != 1,
            " with optimistic rewards that are not cut at the top of their range": self.uncut,
            " with episodes that end as soon as a count has doubled": self.eager,
        }
        return str(self.algorithm) + "".join(text for text, made in departures.items() if made)


class Reconstruction:
    """Holds one fast learner, so a `PlanningProblem` is good only until the next is made."""

    def __init__(self, form: Form, history: History) -> None:
        self.form, self.history, self.task = form, history, history.trace.task
        self.learner = make_learner(form.algorithm, self.task, history.layout)
        self.evidence = evidence_for(form.algorithm)
        self._guess = np.zeros(self.task.states)
        self._unused_rng = np.random.default_rng(0)
        rewards = history.trace.reward
        self._fractional = bool(((rewards > 0) & (rewards < 1)).any())

    def learner_at(self, step: int) -> EpisodicLearner:
        """With the sets of an episode that starts at `step`, counted from 0."""
        if (self.learner.statistics.visits > 0)[self.history.visits(step) == 0].any():
            # A set that has been fitted cannot be made whole again.
            self.learner = make_learner(self.form.algorithm, self.task, self.history.layout)
        learner = self.learner
        self.history.restore(learner.statistics, step)
        _refit(learner, step + 1, self._unused_rng)
        return learner

    def problem_at(self, step: int) -> PlanningProblem:
        """What the planner had to solve for an episode that starts at `step`."""
        learner = self.learner_at(step)
        statistics, planner, states = learner.statistics, learner.planner, self.task.states
        transitions = _scaled(learner.models.transitions, statistics, self.form.scale)
        sets = TransitionSets.exact(transitions, statistics, learner.plan.ranking)
        selected = _selected(sets, states) if isinstance(planner, Noss) else None
        span = planner.span if isinstance(planner, ScOpt) else np.inf
        rewards, precision = self.rewards(learner), self.evidence.precision(step + 1)
        problem = PlanningProblem(sets, *rewards, precision, self._guess, selected, span)
        self._guess = problem.upper.values
        return problem

    def rewards(self, learner: EpisodicLearner) -> tuple[Floats, Floats]:
        """The least and the greatest optimistic rewards that float32 arithmetic can give."""
        models, statistics = learner.models, learner.statistics
        mean = models.reward_centre if models.known_rewards else statistics.reward_mean
        bonus = models.reward_centre + models.reward_radius - mean
        top = mean + bonus * np.where(statistics.visits > 0, self.form.scale, 1)
        drift = self.history.trace.drift(mean, statistics.visits * (not models.known_rewards))
        if not models.known_rewards:
            may_look_fixed = (statistics.reward_variance <= 4 * drift) & (mean > 0)
            drift += may_look_fixed * jump_at_zero_variance(self.form.algorithm, learner)
        drift += self._fractional * VARIANCE_DRIFT * np.sqrt(mean)
        cap = 1 if self.form.algorithm.has_sets and not self.form.uncut else np.inf
        available = self.task.available.ravel()
        low, high = np.where(available, np.minimum(cap, [top - drift, top + drift]), -np.inf)
        return low, high


@entry
def _refit(learner: EpisodicLearner, time: int, rng: np.random.Generator) -> None:
    renew(learner.models.variant, learner.models, learner.statistics, time, rng)


@singledispatch
def jump_at_zero_variance(algorithm: Algorithm, learner: EpisodicLearner) -> Floats | float:
    """By how much an optimistic reward rises once rounding lifts a variance off 0."""
    return 0.0


@jump_at_zero_variance.register
def _(algorithm: UCRLMix, learner: EpisodicLearner) -> Floats:
    statistics, log_inverse = learner.statistics, learner.models.variant.log_inverse
    mean, n = statistics.reward_mean, statistics.visits.clip(1)
    fixed, lifted = (reward_bound(mean, np.full(len(n), v), n, -log_inverse) for v in (0, 1e-300))
    return lifted - fixed


def _selected(sets: TransitionSets, states: int) -> TransitionSets:
    """NOSS keeps the successors seen, and loses less than κ or what the others can hold."""
    boxes, statistics = sets.transitions, sets.statistics
    seen = (statistics.last_seen - statistics.first[:-1]).astype(np.int64)
    kappa = NOSS_GAMMA * seen / max(1, statistics.visits.max()) ** (2 / 3)
    loss = np.minimum(kappa, (states - seen) * boxes.unseen_high)
    return sets._replace(loss=loss, core=boxes._replace(unseen_high=np.zeros(len(seen))))


def _scaled(sets: Any, statistics: Statistics, scale: float) -> Any:
    """Sets that are `scale` times as wide. A KL ball's width goes with the root of its radius."""
    if scale == 1:
        return sets
    factor = np.where(statistics.visits > 0, scale, 1)
    if isinstance(sets, Boxes):
        visits = np.repeat(statistics.visits, np.diff(statistics.first))
        centre = statistics.samples / visits.clip(1)
        low, high = ((centre + scale * (end - centre)).clip(0, 1) for end in (sets.low, sets.high))
        return Boxes(low, high, (factor * sets.unseen_high).clip(0, 1))
    if isinstance(sets, KLBalls):
        radius = factor**2 * sets.radius
        return sets._replace(radius=radius, movable=-np.expm1(-radius))
    return sets._replace(radius=factor * sets.radius) if isinstance(sets, L1Balls) else sets
