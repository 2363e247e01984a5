"""The confidence sets hold with probability at least 1 − δ."""

from optimist_core.algorithms.base import Optimistic
from optimist_core.algorithms.ucrl import UCRL2
from optimist_core.environments import garnet, riverswim
from optimist_core.mdp import MDP
from optimist_fast.sets.radii import Radii
from optimist_verification.binomial import clopper_pearson
from optimist_verification.claim import Effort, Refuted, claim, require
from optimist_verification.coverage.sampled import Adjustment, count_misses, unchanged
from optimist_verification.subjects import optimistic_variants, unscored_job

RISK = 1e-3


def coverage_models() -> list[MDP]:
    """Moderate probabilities, and ones near 0 and 1, where a wrong sub-Gaussian side shows."""
    lopsided = [[[0.99, 0.01], [0.05, 0.95]], [[0.98, 0.02], [0.5, 0.5]]]
    return [
        riverswim(3, "bourel", noise="bernoulli"),
        garnet(3, 2, 3, noise="bernoulli"),
        MDP(lopsided, [[0.98, 0.5], [0.02, 0.9]], noise="bernoulli"),
    ]


def failure_bound(
    algorithm: Optimistic, delta: float, effort: Effort, adjust: Adjustment = unchanged
) -> float:
    """The largest upper bound on the failure rate over the models; Refuted if it exceeds δ."""
    runs, horizon = _sample_size(effort)
    bounds = []
    for mdp in coverage_models():
        job = unscored_job(algorithm, mdp, horizon, effort.seed, delta)
        misses = count_misses(job, runs, adjust)
        bounds.append(clopper_pearson(misses, runs, RISK)[1])
        require(
            bounds[-1] <= delta,
            f"{algorithm} lost the true model in {misses} of {runs} runs: the failure rate "
            f"may be {bounds[-1]:.3f}, above delta = {delta}",
        )
    return max(bounds)


def _sample_size(effort: Effort) -> tuple[int, int]:
    return effort.size(1000, 3000), effort.size(500, 5000)


def _covers(delta: float, effort: Effort) -> str:
    variants, (runs, horizon) = optimistic_variants(), _sample_size(effort)
    bound = max(failure_bound(algorithm, delta, effort) for algorithm in variants)
    return (
        f"{len(variants)} variants x {len(coverage_models())} models x {runs} runs of {horizon} "
        f"steps; failure rate <= {bound:.3f} (Clopper-Pearson, {1 - RISK:.1%} each)"
    )


@claim("The true model is in the sets at every step, delta = 0.05", "sampled")
def covers_at_5_percent(effort: Effort) -> str:
    return _covers(0.05, effort)


@claim("The true model is in the sets at every step, delta = 0.5", "sampled")
def covers_at_one_half(effort: Effort) -> str:
    return _covers(0.5, effort)


@claim("The coverage check rejects sets that are too narrow", "sampled")
def rejects_narrow_sets(effort: Effort) -> str:
    def a_third_of_the_radius(radii: Radii) -> Radii:
        return radii._replace(l1_weight=radii.l1_weight / 9)

    for delta in (0.05, 0.5):
        try:
            failure_bound(UCRL2(radii="laplace"), delta, effort, a_third_of_the_radius)
        except Refuted:
            continue
        raise Refuted(f"a third of the Laplace L1 radius passed at delta = {delta}")
    return "a third of the Laplace L1 radius, at delta = 0.05 and 0.5"
