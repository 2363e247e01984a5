"""The radii of KL-UCRL and UCRL2B could not be checked against their papers. They do cover."""

import numpy as np
from scipy import special

from optimist_core.arrays import Flags, Integers
from optimist_reference.learners.kl_ucrl import constants
from optimist_reference.learners.ucrl2b import bernstein_radius
from optimist_verification.claim import Effort, claim, require
from optimist_verification.coverage.count_paths import ever_rejected
from optimist_verification.coverage.paths import ever_outside

S, A, DELTA = 3, 2, 0.05
MEANS = (0.01, 0.1, 0.5)
LAWS = ((1 / 3, 1 / 3, 1 / 3), (0.05, 0.6, 0.35), (0.98, 0.01, 0.01))


def kl_ucrl_miss(horizon: int, scale: float = 1) -> float:
    """A union bound over all pairs, each with the worst mean and the worst law."""
    reward, transition = (scale * constant for constant in constants(S, A, horizon, DELTA))
    n = np.arange(1, horizon + 1)

    def ball_miss(law: tuple[float, ...]) -> float:
        def accepts(counts: Integers) -> Flags:
            expected = counts[0].sum() * np.array(law)
            return np.asarray(special.rel_entr(counts, expected).sum(axis=1) <= transition)

        return ever_rejected(law, accepts, horizon)

    width = reward * np.sqrt(n)
    interval_miss = max(ever_outside(p, n * p - width, n * p + width) for p in MEANS)
    return S * A * (interval_miss + max(map(ball_miss, LAWS)))


def ucrl2b_miss(samples: int, scale: float = 1) -> float:
    """A union bound over the S + 1 intervals of all pairs, each with the worst mean."""

    def interval_miss(p: float) -> float:
        def accepts(counts: Integers) -> Flags:
            n = counts.sum(axis=1)
            estimate = counts[:, 0] / n
            radius = bernstein_radius(estimate * (1 - estimate), n, S, A, DELTA)
            return np.asarray(abs(estimate - p) <= scale * radius)

        return ever_rejected((p, 1 - p), accepts, samples)

    return S * A * (S + 1) * max(map(interval_miss, MEANS))


@claim("The sets of KL-UCRL and UCRL2B cover", "computed")
def covers(effort: Effort) -> str:
    samples = effort.size(150, 1000)
    misses = {"KL-UCRL": kl_ucrl_miss(samples), "UCRL2B": ucrl2b_miss(samples)}
    for name, miss in misses.items():
        require(miss <= DELTA, f"{name} may miss with probability {miss:.2e}, above {DELTA}")
    return f"all paths to n = {samples:,} for 3 means and 3 laws, S = {S}, A = {A}: " + ", ".join(
        f"{name} misses at most {miss:.1e}" for name, miss in misses.items()
    )
