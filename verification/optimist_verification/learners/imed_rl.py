"""IMED-RL. Both twins compute K by its dual, so it is compared with the problem that defines it."""

from typing import ClassVar

import cvxpy as cp
import numpy as np

from optimist_core.algorithms.imed_rl import IMEDRL
from optimist_core.arrays import Floats
from optimist_core.environments import garnet
from optimist_core.job import Job
from optimist_fast.compiling import entry
from optimist_fast.learners import imed_rl
from optimist_fast.simulation.stepwise_runs import RunFactory
from optimist_reference.learners import make_learner
from optimist_verification.claim import Effort, claim, require, require_close
from optimist_verification.learners.base import Evidence
from optimist_verification.replay import steps_of
from optimist_verification.subjects import unscored_job

SOLVER_ERROR = 1e-6
_fast_index = entry(imed_rl.index_up_to)


class IMEDRLEvidence(Evidence[IMEDRL]):
    work_per_step = 32  # it solves its model
    pinned: ClassVar = {
        "imed-rl": ((43126.18, 0, "69d4e6d86ef0"), (77578.0, 0, "861f53dfc9d2")),
        "imed-rl:index=code": ((43173.04, 0, "bcbddaf0ad18"), (77619.0, 0, "20f70a916d86")),
        "imed-rl:index=library": ((43181.02, 0, "a041335aab51"), (77624.0, 0, "d6a317fc95e1")),
    }


def least_divergence(values: Floats, chances: Floats, mean: float, bound: float) -> float:
    """The least KL from this law to one with at least that mean, which may put mass on `bound`."""
    law = cp.Variable(len(values), nonneg=True)
    rest = 1 - cp.sum(law)
    divergence = cp.sum(cp.rel_entr(chances, law))
    problem = cp.Problem(cp.Minimize(divergence), [rest >= 0, values @ law + bound * rest >= mean])
    return float(problem.solve(cp.CLARABEL))


def _sampled_law(steps: Floats, bias: Floats) -> tuple[Floats, Floats]:
    """The values and chances of R + b(X), from one pair's steps and its fictitious sample."""
    rewards, counts = np.unique(np.append(steps[:, 2], 0.5), return_counts=True)
    arrivals = np.bincount(steps[:, 3].astype(int), minlength=len(bias)) + 1 / len(bias)
    chances = np.outer(counts, arrivals).ravel()
    return np.add.outer(rewards, bias).ravel(), chances / chances.sum()


def require_stated_divergences(job: Job) -> int:
    """At the end of a run whose rewards are in [0, 1]. Returns the number of pairs compared."""
    run = RunFactory(job).start(0, traced=True)
    run.finish()
    steps, bias, compared = steps_of(job, run.trace), run.learner.bias, 0
    reference = make_learner(job.algorithm, job.task, job.learner_stream(0))
    reference.reset(job.mdp.start)
    for state, action, reward, next_state in steps:
        reference.update(int(state), int(action), reward, int(next_state))
    reference.bias, top = bias, float(bias.max())
    for state in range(job.mdp.states):
        here = steps[steps[:, 0] == state]
        played = [here[here[:, 1] == action] for action in range(job.mdp.actions)]
        laws = [_sampled_law(samples, bias) for samples in played]
        best = max(float(values @ chances) for values, chances in laws)
        for action, (n, (values, chances)) in enumerate(zip(map(len, played), laws, strict=True)):
            if n and values @ chances < best - SOLVER_ERROR:
                pair = state * job.mdp.actions + action
                fast = _fast_index(run.learner, pair, top, 1 + top - best, np.inf)
                both = (np.array([fast, reference.index(state, action)]) - np.log(n)) / n
                stated = least_divergence(values, chances, best, 1 + top)
                require_close(f"K of pair {pair}", both, [stated] * 2, SOLVER_ERROR)
                compared += 1
    return compared


@claim("IMED-RL: the index holds the least divergence at which an action would be best", "tested")
def divergences(effort: Effort) -> str:
    seeds = range(effort.seed, effort.seed + effort.size(2, 20))
    compared = sum(
        require_stated_divergences(unscored_job(IMEDRL(), garnet(4, 3, 2, seed, noise), T, seed))
        for seed in seeds
        for noise in (None, "bernoulli")
        for T in (40, 2000)
    )
    require(compared > 0, "no action fell short of the best")
    return f"{compared} pairs of Garnets after 40 and 2,000 steps; both twins within 1e-6 of cvxpy"
