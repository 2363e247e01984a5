from dataclasses import replace
from typing import ClassVar

import numpy as np
from flint import arb

from optimist_core.algorithms.span_bounded import UCCRL
from optimist_core.continuous import ContinuousMDP
from optimist_core.environments.examples import bandit
from optimist_core.environments.unit_interval import tilt, window
from optimist_core.job import Job
from optimist_core.task import Task
from optimist_fast.runner import run_all
from optimist_verification.certificates.samples import Sample
from optimist_verification.certificates.shapes import Definition, Sets, l1_sets, sizes
from optimist_verification.claim import Effort, claim, require
from optimist_verification.claims.agreement import same_trajectory
from optimist_verification.claims.theorems import GROWTH, play, require_sublinear
from optimist_verification.coverage.union_bounds import Cost, growing_l1_cost
from optimist_verification.learners.base import Evidence
from optimist_verification.subjects import unscored_job


class UCCRLEvidence(Evidence[UCCRL]):
    pinned: ClassVar = {
        "uccrl:span=0.75": ((10257.92, 60, "524d239f3845"), (74555.0, 77, "2bb855ed7d03"))
    }

    def definition(self, task: Task) -> Definition:
        (S, A, delta), (L, alpha) = sizes(task), task.holder

        def sets(sample: Sample, t: int) -> Sets:
            reward, l1 = 7 * (2 * S * A * t / delta).log() / 2, 56 * S * (2 * A * t / delta).log()
            return l1_sets(sample, reward, l1, L * arb(S) ** -alpha)

        return Definition(sets, depends_on_time=True, span=self.unit_span(task))

    def cost(self, task: Task) -> Cost:
        S, A, delta = sizes(task)
        return growing_l1_cost(S, (3.5, 2 * S * A / delta), (56 * S, 2 * A / delta))


def continuous_job(model: ContinuousMDP, horizon: int, seed: int) -> Job:
    algorithm = UCCRL(span=model.bias_span or 1)
    frame = model.frame(algorithm.cells_for(model, horizon))
    return replace(unscored_job(algorithm, frame, horizon, seed), continuum=model)


def continuous_regret(model: ContinuousMDP, horizon: int, seed: int) -> float:
    runs = range(max(1, 10**6 // horizon))
    records = run_all(continuous_job(model, horizon, seed), runs, 1, lambda steps: None)
    return horizon * model.optimal_gain - float(np.mean([record.reward for record in records]))


@claim("UCCRL's twins agree on [0, 1], and its regret per step falls", "sampled")
def continuous(effort: Effort) -> str:
    """Where gaps come arbitrarily close to 0, the rate T^(3/4) lies beyond these horizons."""
    wide_gap = ContinuousMDP(
        actions=2,
        mean_reward=lambda x, action: 0.1 + 0.6 * action + 0.2 * x,
        next_state=lambda x, action, u: u,
        holder_constant=0.2,
        holder_exponent=1,
        optimal_gain=0.8,
        bias_span=0.2,
    )
    late, found = effort.size(10**7, 10**8), []
    cases = ("tilt", tilt(), 1), ("window", window(), 1), ("a wide gap", wide_gap, 0.9)
    for name, model, limit in cases:
        same_trajectory(continuous_job(model, effort.size(1000, 20_000), seed=0))
        first, last = (continuous_regret(model, t, effort.seed) for t in (late // GROWTH, late))
        found.append(f"T^{require_sublinear(f'uccrl on {name}', first, last, limit):.2f} on {name}")
    return f"up to T = {late:.0e}, regret grows as {', '.join(found)}"


@claim("Correction: UCCRL has regret when the Hoelder constant L is 0", "tested")
def uccrl_factor(effort: Effort) -> str:
    (record,) = play(UCCRL(span=1), bandit(means=(0.2, 0.7)), [10**4], range(1), effort.seed)
    require(record.pseudo_regret[-1] > 0, "there was no regret")
    return (
        "one cell, rewards that ignore the state, T = 10,000: pseudo-regret "
        f"{record.pseudo_regret[-1]:.0f}, where a bound with the factor HL is 0"
    )
