import math

import numpy as np
from flint import arb

from optimist_core.algorithms.bandits import UCB1
from optimist_core.arrays import Floats
from optimist_core.environments.examples import bandit
from optimist_core.task import Task
from optimist_fast.solvers.optimal import solve
from optimist_reference import bounds
from optimist_verification.claim import Effort, claim, require, require_close
from optimist_verification.claims import theorems
from optimist_verification.claims.theorems import CONFIDENCE, play
from optimist_verification.coverage.union_bounds import power_sum
from optimist_verification.learners.base import Evidence


class UCB1Evidence(Evidence[UCB1]):
    has_index = True

    def arm_cost(self, task: Task) -> float:
        return float(2 * power_sum(4, arb(1), task.actions))


def regret_bound(gaps: Floats, T: int) -> float:
    """Auer, Cesa-Bianchi and Fischer 2002, theorem 1."""
    return float(sum(8 * math.log(T) / gap + (1 + math.pi**2 / 3) * gap for gap in gaps if gap))


@claim("Theorem: UCB1's expected pseudo-regret is within its logarithmic bound", "sampled")
def ucb1_regret(effort: Effort) -> str:
    mdp, runs, horizon = bandit(means=(0.2, 0.4, 0.7)), effort.size(300, 3000), 10**4
    gaps = solve(mdp).gaps.ravel()
    records = play(UCB1(), mdp, [horizon], range(runs), effort.seed)
    regret = np.array([record.pseudo_regret[-1] for record in records])
    bound, most = regret_bound(gaps, horizon), gaps.max() * horizon
    theorems.require_published(bounds.ucb1_expected_regret(gaps, horizon), bound)
    theorems.require_mean_below(regret / most, bound / most)
    return (
        f"3 arms, {runs} runs of {horizon:,} steps ({CONFIDENCE}): mean {regret.mean():.0f}, "
        f"bound {bound:.0f}, worst possible {most:,.0f}"
    )


@claim("Correction: UCB1's bound needs its constant term, and not Wald's lemma", "tested")
def ucb1_constant(effort: Effort) -> str:
    mdp, horizon = bandit(means=(0.2, 0.7)), 1000
    gaps, records = solve(mdp).gaps, play(UCB1(), mdp, [1, horizon], range(20), effort.seed)
    for record in records:
        require_close("regret", record.pseudo_regret[-1], np.sum(gaps * record.visits), 1e-9)
    first, bound = records[0].pseudo_regret[0], bounds.ucb1_expected_regret(gaps.ravel(), 1)
    require(0 < first <= bound, f"the first step costs {first}")
    return (
        f"at T = 1, where 8 log T/gap is 0, the regret is {first:.1f}; in 20 runs, pseudo-regret "
        "is the sum of gaps times pulls on every path"
    )
