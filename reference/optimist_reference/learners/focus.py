"""FOCUS (Zamir, Zurek and Chen 2026, section 3.1), with γ = 1 − 1/T and U = log(9S²AT/δ):

    V = min{ max_a Q, min max_a Q + H }
    Q(s, a) ← r(s, a) + γ·p̂·V + γ·max{ 4·√(Var_p̂(V)·U/N⁺), 32·H·U/N⁺ }

Departure: algorithm 1 applies this over T times. The map is monotone, and a constant added to V
comes out multiplied by γ. So once span(V′ − V) < 1/t, Q is within the paper's ε = 1/(t(1 − γ)) of
the fixed point, up to a constant that changes no action, and we stop there.

Departure: episodes end by the rule of `loop`, where algorithm 1 plans as soon as a count is a
power of 2. The paper takes the rewards as known. If they are not, we use r̂ + √(U/(2N⁺)).
"""

from dataclasses import dataclass
from math import log, sqrt

import numpy as np

from optimist_core.algorithms.focus import FOCUS
from optimist_core.arrays import Floats
from optimist_reference.learners import make_learner
from optimist_reference.loop import EpisodicLearner, Statistics
from optimist_reference.planners.evi import Plan, PlausibleModels, Problem, evi
from optimist_reference.planners.scopt import truncate


@dataclass(frozen=True, eq=False)
class LawsWithBonus:
    """The part of Q that depends on V, which takes the place of an inner maximum."""

    law: Floats  # p̂, [S, A, S]
    weight: Floats  # 4·√(U/N⁺), [S, A]
    floor: Floats  # 32·H·U/N⁺, [S, A]
    discount: float

    def maximum(self, values: Floats) -> Floats:
        """γ·(p̂·V + the bonus)."""
        bonus = np.maximum(self.weight * self._deviation(values), self.floor)
        return np.asarray(self.discount * (self.law @ values + bonus))

    def maximiser(self, values: Floats) -> Floats:
        """The derivative of p̂·V + the bonus, which is a law."""
        deviation = self._deviation(values)
        by_variance = self.weight * deviation > self.floor
        tilt = np.divide(self.weight, deviation, np.zeros_like(deviation), where=by_variance)
        return np.asarray(self.law * (1 + tilt[..., np.newaxis] * self._centred(values)))

    def _centred(self, values: Floats) -> Floats:
        return np.asarray(values - (self.law @ values)[..., np.newaxis])

    def _deviation(self, values: Floats) -> Floats:
        return np.asarray(np.sqrt((self.law * self._centred(values) ** 2).sum(axis=2)))


@make_learner.register(FOCUS)
class FOCUSLearner(EpisodicLearner[FOCUS, LawsWithBonus]):
    @property
    def clip(self) -> float:
        """H, of corollary 6 if a span is given and otherwise of corollary 7, and at least 1."""
        task, (low, high) = self.task, self.task.reward_range
        if self.algorithm.span is not None:
            return max(1, 2 * self.algorithm.span / (high - low))
        return max(1, sqrt(task.horizon / (task.states**3 * task.actions)))

    def confidence_sets(self, statistics: Statistics, time: int) -> PlausibleModels[LawsWithBonus]:
        """Lines 10 to 12. Above 1 the scale enters the floor squared, to keep the map monotone."""
        task, scale, n = self.task, self.algorithm.scale, np.maximum(1, statistics.visits)
        U = log(9 * task.states**2 * task.actions * task.horizon) - log(task.delta)
        weight, floor = scale * 4 * np.sqrt(U / n), max(scale, scale**2) * 32 * self.clip * U / n
        laws = LawsWithBonus(statistics.transitions, weight, floor, 1 - 1 / task.horizon)
        reward_bonus = scale * np.sqrt(U / (2 * n)) * (task.mean_rewards is None)
        return PlausibleModels(statistics.reward_mean, reward_bonus, laws)

    def precision(self, time: int) -> float:
        """(1 − γ)·ε, for the ε of line 9."""
        return 1 / time

    def solve(self, problem: Problem[LawsWithBonus]) -> Plan:
        """Line 13. The policy is greedy for Q, also where V is clipped."""
        return evi(problem, lambda backed_up: truncate(backed_up, self.clip))
