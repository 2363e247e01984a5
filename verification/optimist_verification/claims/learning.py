"""The episodic learners learn. These are samples on particular models, and no theorems."""

import numpy as np

from optimist_core.algorithms.base import Algorithm, Episodic
from optimist_core.arrays import Floats
from optimist_core.environments import riverswim
from optimist_core.mdp import MDP
from optimist_fast.solvers.optimal import solve
from optimist_verification.claim import Effort, claim, require
from optimist_verification.claims.theorems import play
from optimist_verification.learners import evidence_for
from optimist_verification.subjects import variants_of

GROWTH = 100
"""Regret is compared at two horizons that differ by this factor."""


def pseudo_regret(algorithm: Algorithm, mdp: MDP, times: list[int], effort: Effort) -> Floats:
    """[runs, times]."""
    records = play(algorithm, mdp, times, range(effort.size(4, 30)), effort.seed)
    return np.array([record.pseudo_regret for record in records])


def require_sublinear(algorithm: object, early: float, late: float, limit: float = 0.9) -> float:
    """Returns the exponent of growth."""
    exponent = float(np.log(late / early) / np.log(GROWTH))
    require(exponent < limit, f"the regret of {algorithm} grows as T^{exponent:.2f}")
    return exponent


@claim("The regret of each episodic learner is sublinear on RiverSwim", "sampled")
def sublinear(effort: Effort) -> str:
    mdp, exponents = riverswim(4), []
    for evidence in map(evidence_for, variants_of(Episodic)):
        if evidence.algorithm.continuous or not evidence.sublinear:
            continue
        algorithm = evidence.suited_to(solve(mdp))
        regret = pseudo_regret(algorithm, mdp, [10**5, GROWTH * 10**5], effort).mean(axis=0)
        exponents.append(require_sublinear(algorithm, *regret))
    return (
        f"{len(exponents)} variants, 4 states; from T = 1e5 to 1e7, mean pseudo-regret grows at "
        f"most as T^{max(exponents):.2f}"
    )
