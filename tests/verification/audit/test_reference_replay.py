import numpy as np
import pytest

from optimist import audit
from optimist_core.algorithms.bandits import Bandit
from optimist_fast.learners import make_rule
from optimist_reference.bandits import BanditLearner
from optimist_reference.learners import make_learner

ROUNDS = 5


class ExploreThenCommit(Bandit):
    name = "explore-then-commit"


@make_learner.register(ExploreThenCommit)
class ExploreThenCommitLearner(BanditLearner):
    def choose(self, t):
        if t <= ROUNDS * self.arms:
            return int(self.pulls.argmin())
        if t == ROUNDS * self.arms + 1:
            self.best = int(self.totals.argmax())
        return self.best


make_rule.register(ExploreThenCommit, lambda rule, task: ())


@pytest.mark.parametrize(
    ("means", "actions", "verdict", "step"),
    [
        ([0.2, 0.7, 0.5], [0, 1, 2] * ROUNDS + [1] * 20, "consistent", None),
        ([0.2, 0.7, 0.5], [2, 0, 1] * ROUNDS + [1] * 20, "consistent", None),
        ([0.2, 0.7, 0.5], [0, 1, 2] * ROUNDS + [2] * 20, "faulty", 16),
        ([0.2, 0.7, 0.5], [0, 1, 2] * (ROUNDS - 1) + [0] * 20, "faulty", 14),
        ([0.2, 0.7, 0.5], [0, 1, 2] * ROUNDS + [1] * 20 + [0], "faulty", 36),
        ([0.2, 0.7, 0.7], [0, 1, 2] * ROUNDS + [2] * 20, "inconclusive", None),
        ([0.2, 0.7, 0.7 - 1e-8], [0, 1, 2] * ROUNDS + [2] * 20, "inconclusive", None),
        ([0.2, 0.7, 0.5], [0, 1, 2, 2, 1, 0], "inconclusive", None),
    ],
)
def test_a_rule_with_no_index_is_audited(means, actions, verdict, step):
    columns = {"state": [0] * len(actions), "action": actions, "reward": np.take(means, actions)}
    report = audit.trace(columns, ExploreThenCommit(), 1, 3)
    assert report.verdict == verdict, report
    assert [finding.step for finding in report.findings] == [step] * bool(step)
    assert "at random" not in str(report)
