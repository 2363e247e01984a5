"""KL-UCB, in the form of Cappé, Garivier, Maillard, Munos and Stoltz (2013), corollary 1.

The formula was checked against a transcription of that corollary, and not against the paper.
"""

from math import log, nextafter

from scipy import optimize, special

from optimist_core.algorithms.bandits import KLUCB
from optimist_reference.bandits import IndexLearner
from optimist_reference.learners import make_learner

ALMOST_ONE = nextafter(1, 0)


def kl(p: float, q: float) -> float:
    """The divergence of Bernoulli(p) from Bernoulli(q)."""
    return float(special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q))


def upper_end(mean: float, radius: float) -> float:
    """The largest q with kl(mean, q) ≤ radius."""
    if kl(mean, ALMOST_ONE) <= radius:
        return 1.0
    return float(optimize.brentq(lambda q: kl(mean, q) - radius, mean, ALMOST_ONE, xtol=1e-16))


@make_learner.register(KLUCB)
class KLUCBLearner(IndexLearner[KLUCB]):
    def index(self, mean: float, n: int, t: int) -> float:
        """After m pulls in all, the largest q with n·kl(mean, q) ≤ log m + c·log log m.

        Departure: an m below 3 counts as 3, so that log log m is positive.
        """
        m = max(t - 1, 3)
        return upper_end(mean, (log(m) + self.algorithm.c * log(log(m))) / n)
