"""The episodic learners learn. These are samples on particular models, and no theorems."""

from dataclasses import replace

import numpy as np

from optimist_core.algorithms.base import Algorithm, Episodic
from optimist_core.algorithms.coloured import ColoredUCRL2
from optimist_core.algorithms.span_bounded import UCCRL, SpanBounded
from optimist_core.algorithms.ucrl import UCRL2
from optimist_core.arrays import Floats
from optimist_core.continuous import ContinuousMDP
from optimist_core.environments import riverswim
from optimist_core.environments.grids import torus
from optimist_core.environments.unit_interval import tilt, window
from optimist_core.job import Job
from optimist_core.mdp import MDP
from optimist_fast.runner import run_all
from optimist_fast.solvers.optimal import solve
from optimist_verification.claim import Effort, claim, require
from optimist_verification.claims.agreement import same_trajectory
from optimist_verification.subjects import unscored_job, variants_of

GROWTH = 100
"""Regret is compared at two horizons that differ by this factor."""


def pseudo_regret(algorithm: Algorithm, mdp: MDP, times: list[int], effort: Effort) -> Floats:
    """[runs, times]."""
    job = Job(algorithm, mdp, solve(mdp).gaps, np.array(times), 0.05, effort.seed)
    records = run_all(job, range(effort.size(4, 30)), 1, lambda steps: None)
    return np.array([record.pseudo_regret for record in records])


def require_sublinear(algorithm: object, early: float, late: float, limit: float = 0.9) -> float:
    """Returns the exponent of growth."""
    exponent = float(np.log(late / early) / np.log(GROWTH))
    require(exponent < limit, f"the regret of {algorithm} grows as T^{exponent:.2f}")
    return exponent


@claim("The regret of each episodic learner is sublinear on RiverSwim", "sampled")
def sublinear(effort: Effort) -> str:
    mdp, exponents = riverswim(4), []
    span = float(np.ptp(solve(mdp).bias))
    for algorithm in variants_of(Episodic):
        if isinstance(algorithm, UCCRL) or getattr(algorithm, "epsilon", 0) > 0:
            continue  # a fixed ε costs ε a step
        if isinstance(algorithm, SpanBounded):
            algorithm = algorithm.model_copy(update={"span": span})
        regret = pseudo_regret(algorithm, mdp, [10**5, GROWTH * 10**5], effort).mean(axis=0)
        exponents.append(require_sublinear(algorithm, *regret))
    return (
        f"{len(exponents)} variants, 4 states; from T = 1e5 to 1e7, mean pseudo-regret grows at "
        f"most as T^{max(exponents):.2f}"
    )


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
    for name, model, limit in (
        ("tilt", tilt(), 1),
        ("window", window(), 1),
        ("a wide gap", wide_gap, 0.9),
    ):
        same_trajectory(continuous_job(model, effort.size(1000, 20_000), seed=0))
        first, last = (continuous_regret(model, t, effort.seed) for t in (late // GROWTH, late))
        found.append(f"T^{require_sublinear(f'uccrl on {name}', first, last, limit):.2f} on {name}")
    return f"up to T = {late:.0e}, regret grows as {', '.join(found)}"


@claim("On tori of even side, colours beat UCRL2 by a factor that grows", "sampled")
def colours_help(effort: Effort) -> str:
    """Odd sides have other gaps, and a factor that is not monotone. See docs/colours.md."""
    factors, sizes = [], (4, 6, 8)
    for size in sizes:
        plain, coloured = (
            pseudo_regret(algorithm, torus(size), [10**7], effort).mean()
            for algorithm in (UCRL2(), ColoredUCRL2())
        )
        factors.append(plain / coloured)
    shown = ", ".join(f"{factor:.0f}" for factor in factors)
    require((np.diff([1, *factors]) > 0).all(), f"the factors are {shown}")
    return f"sides {sizes}, T = 1e7: mean pseudo-regret is smaller by {shown}"
