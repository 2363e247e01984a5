"""What a learner holds as an episode starts: its policy, its plan, and its sets."""

from typing import Any, NamedTuple

import numpy as np

from optimist.parts import sets
from optimist.parts.confidence import ConfidenceSets
from optimist.parts.planning import Call, Plan, public_plan
from optimist_core.arrays import Flags, Floats, Integers
from optimist_core.mdp import MDP
from optimist_fast.episodic import EpisodicLearner
from optimist_fast.planners.evi import SWEEPS
from optimist_fast.sets.box import Boxes
from optimist_fast.sets.kl import KLBalls

L1_WIDTH, KL_WIDTH, BOX_WIDTH = "L1 radius", "KL radius", "widest interval"


class Widths(NamedTuple):
    """Tables [S, A], with rewards on the scale [0, 1]."""

    holds_truth: Flags
    reward: Floats
    """From the estimate up to the optimistic reward."""
    transition: Floats
    measure: str
    """What `transition` holds."""


class Beliefs(NamedTuple):
    policy: Integers | Floats
    """Actions [S], or probabilities [S, A]."""
    plan: Plan | None
    widths: Widths | None
    rewards: Floats | None = None
    """Those that the plan assumed, [S, A], on the scale [0, 1]."""


class BuiltIn:
    """Reads a learner of the fast twin. Its tables here have a column per possible successor."""

    def __init__(self, learner: EpisodicLearner, mdp: MDP, has_sets: bool) -> None:
        self.learner, self.mdp, self.has_sets = learner, mdp, has_sets
        first = learner.statistics.first.astype(np.int64)
        entries = first[:-1, np.newaxis] + np.arange(np.diff(first).max())
        self.listed = entries < first[1:, np.newaxis]
        self.entries = np.where(self.listed, entries, 0)
        self.truth = np.zeros(entries.shape)
        successors = learner.statistics.successor
        self.truth[self.listed] = mdp.transitions[self.listed.nonzero()[0], successors]

    def __call__(self) -> Beliefs:
        plan = public_plan(self.learner.plan, self.learner.plan.tally[SWEEPS])
        widths = self._widths() if self.has_sets else None
        rewards = self.learner.models.optimistic_rewards.reshape(self.mdp.available.shape)
        return Beliefs(self._policy(plan.policy), plan, widths, rewards.copy())

    def _policy(self, columns: Integers) -> Integers | Floats:
        if (chance := self.learner.mixing_chance) is None:
            return columns
        greedy, mixing = np.eye(self.mdp.actions)[columns.reshape(2, -1)]
        return np.asarray(greedy + chance[:, np.newaxis] * (mixing - greedy))

    def _widths(self) -> Widths:
        models, statistics = self.learner.models, self.learner.statistics
        excess, width, measure = self._transitions(models.transitions)
        error = abs(_unit_rewards(self.mdp).ravel() - models.reward_centre)
        inside = np.maximum(excess, error - models.reward_radius) <= sets.ROUNDING
        estimate = models.reward_centre if models.known_rewards else statistics.reward_mean
        bonus, shape = models.optimistic_rewards - estimate, self.mdp.available.shape
        return Widths(inside.reshape(shape), bonus.reshape(shape), width.reshape(shape), measure)

    def _transitions(self, held: Any) -> tuple[Floats, Floats, str]:
        seen = self.listed & (self.learner.statistics.samples[self.entries] > 0)
        if isinstance(held, Boxes):
            low = np.where(seen, held.low[self.entries], 0)
            high = np.where(seen, held.high[self.entries], held.unseen_high[:, np.newaxis])
            unseen = np.where(seen.sum(axis=1) < self.mdp.states, held.unseen_high, 0)
            width = np.maximum(unseen, np.where(seen, high - low, 0).max(axis=1))
            return sets.box_excess(low, high, self.truth), width, BOX_WIDTH
        centre, radius = np.where(seen, held.centre[self.entries], 0), held.radius.copy()
        if isinstance(held, KLBalls):
            return sets.kl_excess(centre, radius, self.truth), radius, KL_WIDTH
        return sets.l1_excess(centre, radius, self.truth), radius, L1_WIDTH


def of_own_learner(
    policy: Integers | Floats,
    calls: list[Call],
    shown: ConfidenceSets | sets.TransitionSets | None,
    mdp: MDP,
    reward_mean: Floats,
) -> Beliefs:
    """From the sets that it shows, and from the last call of `evi` that gave the policy played."""
    behind = [call for call in calls if np.array_equal(call.plan.policy, policy)]
    rewards, held, plan = behind[-1] if behind else (np.full(reward_mean.shape, np.nan), None, None)
    assumed = rewards if behind else None
    if isinstance(shown, ConfidenceSets):
        rewards, held, inside = shown.reward_high, shown.transitions, shown.contains(mdp)
    elif (held := shown or held) is not None:
        truth = mdp.transitions.toarray().reshape(*held.shape, -1)
        inside = held.contains(truth) & ~(_unit_rewards(mdp) > rewards + sets.ROUNDING)
    else:
        return Beliefs(policy, plan, None)
    return Beliefs(policy, plan, Widths(inside, rewards - reward_mean, *_width(held)), assumed)


def _width(held: Any) -> tuple[Floats, str]:
    if isinstance(held, sets.Boxes):
        return (held.high - held.low).max(axis=2), BOX_WIDTH
    return held.radius, KL_WIDTH if isinstance(held, sets.KLBalls) else L1_WIDTH


def _unit_rewards(mdp: MDP) -> Floats:
    low, high = mdp.reward_range
    return (mdp.rewards - low) / (high - low)
