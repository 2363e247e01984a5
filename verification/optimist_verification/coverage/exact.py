"""The probability that a set of the fast twin ever excludes the truth, over all sample paths.

A set that grows with time is taken at its narrowest: at the first step that its samples allow.
"""

from typing import Literal

import numpy as np

from optimist_core.algorithms.bandits import Bandit
from optimist_core.algorithms.base import Optimistic
from optimist_core.arrays import Flags, Floats, Integers
from optimist_core.mdp import MDP
from optimist_core.task import Task
from optimist_fast.bandits.leaders import index, level
from optimist_fast.compiling import entry
from optimist_fast.episodic import renew
from optimist_fast.learners import make_rule
from optimist_fast.learners.elimination import Rounds, margin
from optimist_fast.sets.plausible import PlausibleModels
from optimist_fast.simulation.episodic_runs import RunFactory
from optimist_fast.statistics import Statistics, observe
from optimist_verification.coverage.count_paths import ever_rejected
from optimist_verification.coverage.paths import ever_outside
from optimist_verification.sets.protocol import contains
from optimist_verification.subjects import unscored_job

Part = Literal["reward", "transition"]


class Probe:
    """One pair of a learner. Its outcome x moves to state x and pays x/(outcomes − 1)."""

    def __init__(self, algorithm: Optimistic, outcomes: int, delta: float, samples: int) -> None:
        self.rewards, self.samples = np.linspace(0, 1, outcomes), samples
        mdp = MDP(np.full((outcomes, 1, outcomes), 1 / outcomes), self.rewards[:, np.newaxis])
        job = unscored_job(algorithm, mdp, samples + 1, 0, delta)
        self.algorithm = algorithm
        self.task, self.learner = job.task, RunFactory(job).start(0).learner
        self.rng = job.learner_stream(0)

    def accepts(self, part: Part, law: Floats, counts: Integers) -> Flags:
        """Whether the set made from each row of counts holds the truth."""
        held, models = np.zeros(len(counts), bool), self.learner.models
        masses = getattr(models.transitions, "centre", models.limits.low)
        truth = law, self.rewards, float(law @ self.rewards), part == "reward"
        _judge(models, self.learner.statistics, masses, *truth, counts.copy(), held, self.rng)
        return held

    def miss(self, part: Part, law: Floats) -> float:
        """By judging every count that a path can reach."""
        return ever_rejected(law.tolist(), lambda rows: self.accepts(part, law, rows), self.samples)

    def bernoulli_miss(self, part: Part, p: float) -> float:
        """Much quicker, as it takes the accepted counts for each n to form an interval."""
        n, law = np.arange(1, self.samples + 1), np.array([1.0 - p, p])

        def last_accepted(inside: Integers, outside: Integers) -> Integers:
            while len(open_ := np.flatnonzero(abs(outside - inside) > 1)):
                k = (inside[open_] + outside[open_]) // 2
                held = self.accepts(part, law, np.column_stack([n[open_] - k, k]))
                inside[open_[held]], outside[open_[~held]] = k[held], k[~held]
            return inside

        # Each search starts just across the mean, from a count that it does not judge.
        below = np.floor(n * p).astype(np.int64)
        least, most = last_accepted(below + 1, np.full(len(n), -1)), last_accepted(below, n + 1)
        return ever_outside(p, least, most)


@entry
def _judge(
    models: PlausibleModels,
    statistics: Statistics,
    masses: Floats,
    law: Floats,
    rewards: Floats,
    mean: float,
    of_reward: bool,
    counts: Integers,
    held: Flags,
    rng: np.random.Generator,
) -> None:
    for row in range(len(held)):
        for place in range(len(masses)):
            masses[place] = 0.0  # a learner never loses a successor, so it does not clear these
        statistics.visits[0] = statistics.last_seen[0] = 0
        statistics.reward_mean[0], models.fitted_visits[0] = 0.0, -1
        for outcome in range(len(law)):
            statistics.samples[outcome] = 0
            if counts[row, outcome] > 0:
                observe(statistics, 0, outcome, rewards[outcome], counts[row, outcome])
        renew(models.variant, models, statistics, statistics.visits[0] + 1, rng)
        if of_reward:
            held[row] = abs(mean - models.reward_centre[0]) <= models.reward_radius[0]
        elif contains(models.transitions, statistics, law, 0):
            held[row] = True


def bandit_miss(algorithm: Bandit, task: Task, p: float, samples: int) -> float:
    """For elimination, both ends. For an index, which is an upper end, that it falls below p."""
    rule = make_rule(algorithm, task)
    n = np.arange(1, samples + 1, dtype=np.float64)
    if isinstance(rule, Rounds):
        reach = np.array([margin(rule, pulls) / 2 for pulls in n.tolist()])
        return ever_outside(p, n * p - reach, n * p + reach)
    least, total = np.zeros(samples), 0
    for pulls in range(1, samples + 1):
        at = float(pulls), level(rule.bound, pulls + task.actions)
        while total > 0 and index(rule.bound, total - 1.0, *at) >= p:
            total -= 1
        while total <= pulls and index(rule.bound, float(total), *at) < p:
            total += 1
        least[pulls - 1] = total
    return ever_outside(p, least, n)
