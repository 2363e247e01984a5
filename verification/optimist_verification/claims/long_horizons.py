"""The regret bounds up to 1e12 steps, where a learner that stopped learning would break them."""

import numpy as np

from optimist_core.algorithms.bandits import UCB, UCB1
from optimist_core.algorithms.base import Algorithm
from optimist_core.algorithms.ucrl import UCRL2
from optimist_core.arrays import Floats
from optimist_core.environments import riverswim
from optimist_core.environments.examples import bandit
from optimist_core.job import Job, Record
from optimist_core.mdp import MDP
from optimist_fast.runner import run_factory
from optimist_fast.solvers.distances import diameters
from optimist_fast.solvers.optimal import solve
from optimist_verification.claim import Effort, claim, require
from optimist_verification.claims.theorems import CONFIDENCE, DELTA, require_rarely_above
from optimist_verification.learners import ucb1, ucrl2

TIMES = 10 ** np.arange(2, 13)
RUNS = 140
"""The fewest, in tens, that can show a chance of at most DELTA."""
MEANS = 0.2, 0.4, 0.7


def leap(algorithm: Algorithm, mdp: MDP, runs: int, seed: int) -> list[Record]:
    factory = run_factory(Job(algorithm, mdp, solve(mdp).gaps, TIMES, DELTA, seed, leaps=True))
    return [factory.start(index).finish() for index in range(runs)]


def share_of_idle_regret(mdp: MDP, bound: Floats) -> float:
    """The last bound over the regret of always playing action 0, which stays at the start."""
    share = float(bound[-1] / (TIMES[-1] * (solve(mdp).gain[0] - mdp.rewards[0, 0])))
    require(share < 0.1, f"the bound is {share:.2g} times the regret of never learning")
    return share


@claim("Theorem: UCRL2's regret bound holds on RiverSwim up to 1e12 steps", "sampled")
def ucrl2_on_riverswim(effort: Effort) -> str:
    mdp, runs = riverswim(), effort.size(RUNS, 2000)
    bound = ucrl2.regret_bound(mdp.states, mdp.actions, diameters(mdp).overall, TIMES, DELTA)
    idle = share_of_idle_regret(mdp, bound)
    rewards = [record.reward for record in leap(UCRL2(), mdp, runs, effort.seed)]
    share = require_rarely_above(solve(mdp).gain[0] * TIMES - rewards, bound, DELTA)
    return (
        f"6 states, {runs} leaping runs, at each power of ten; the bound ends at {idle:.1%} of the "
        f"regret of never learning; broken with probability <= {DELTA} ({CONFIDENCE}); runs reach "
        f"{share:.2%} of it"
    )


@claim("Theorem: the regret bounds of UCB and UCB1 hold up to 1e12 steps", "sampled")
def index_rules(effort: Effort) -> str:
    """UCB1's bound is on a mean, which no few runs can bound at this range. Its tail is tested."""
    mdp, runs = bandit(means=MEANS), effort.size(RUNS, 2000)
    bounds = {
        UCB(): np.sqrt(32 * len(MEANS) * TIMES * np.log(TIMES / DELTA)),
        UCB1(): np.array([ucb1.regret_bound(solve(mdp).gaps.ravel(), int(t)) for t in TIMES]),
    }
    shares = []
    for rule, bound in bounds.items():
        share_of_idle_regret(mdp, bound)
        regret = np.array([record.pseudo_regret for record in leap(rule, mdp, runs, effort.seed)])
        shares.append(require_rarely_above(regret, bound, DELTA))
    return (
        f"3 arms, {runs} leaping runs each, at each power of ten; a run exceeds its bound with "
        f"probability <= {DELTA} ({CONFIDENCE}), which for UCB1 does not bound the mean; runs "
        f"reach {shares[0]:.0%} and {shares[1]:.0%} of the bounds"
    )
