"""UCRL-bet. docs/ucrl-bet.md defines its three kinds of event."""

from typing import ClassVar

from flint import arb, fmpq

from optimist_core.algorithms.ucrl_bet import UCRLBet
from optimist_core.task import Task
from optimist_verification.certificates.samples import Sample
from optimist_verification.certificates.sets import KLBall
from optimist_verification.certificates.shapes import Ball, Definition, Sets
from optimist_verification.coverage.union_bounds import Cost
from optimist_verification.learners.base import Evidence


class UCRLBetEvidence(Evidence[UCRLBet]):
    pinned: ClassVar = {"ucrl-bet": ((43119.315, 102, 'fe425f1a3a09'), (77495.0, 188, '13048fcff9dc'))}
    tuning: ClassVar = Evidence.tuning | {"growth": 0.25}

    def definition(self, task: Task) -> Definition:
        betting, agreement, reward = chances(task)

        def sets(sample: Sample, t: int) -> Sets:
            n = sample.n
            radius = (2 * arb(n).sqrt() / betting).log() / n
            if len(sample.counts) == 1 and n > 1:
                radius = radius.min(-agreement.log() / (n - 1))
            bound = 1 - _least_loss(1 - sample.mean, sample.variance, n, reward)
            return (lambda mean: mean - bound), Ball(KLBall, radius)

        return Definition(sets)

    def cost(self, task: Task) -> Cost:
        betting, agreement, reward = chances(task)
        return Cost(reward, betting + agreement)

    def total_cost(self, task: Task) -> arb:
        """Each state has one optimal action, and one quickest action to each other state."""
        betting, agreement, reward = chances(task)
        actions = task.available.sum(axis=1)
        pairs_used = int(actions.clip(max=task.states).sum())
        return task.states**2 * betting + pairs_used * agreement + task.states * reward


def chances(task: Task) -> tuple[arb, arb, arb]:
    """What one bet on a next value, one pair's agreement and one reward bound may each cost."""
    S, delta = task.states, arb(task.delta)
    M = min(int(task.available.sum()), S**2)
    return delta / (4 * S**2), 2 * delta / (3 * M), delta / (12 * S)


def _least_loss(loss: fmpq, variance: fmpq, n: int, d: arb) -> arb:
    least = arb(0)
    if loss == 0:
        return least
    b, w = loss + variance / loss, variance / (variance + loss**2)
    for j in range(n.bit_length()):
        stake, share = fmpq(15, 16 * 2**j), fmpq(2, (j + 2) * (j + 3))
        shrink = (((share * d).log() / n + w * arb(1 - stake).log()) / (1 - w)).exp()
        least = least.max(stake * b * shrink / (1 - (1 - stake) * shrink))
    return least
