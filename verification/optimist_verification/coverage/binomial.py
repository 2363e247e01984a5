"""Exact confidence bounds for a probability, from a count of successes."""

from scipy import special


def clopper_pearson(successes: int, trials: int, risk: float) -> tuple[float, float]:
    """A lower and an upper bound, each of which is wrong with probability at most `risk`."""
    failures = trials - successes
    low = special.betaincinv(successes, failures + 1, risk) if successes else 0.0
    high = special.betainccinv(successes + 1, failures, risk) if failures else 1.0
    return float(low), float(high)
