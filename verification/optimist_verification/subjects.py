"""The algorithms that the checks cover, and jobs that run them."""

from typing import TypeVar

import numpy as np

from optimist_core.algorithms import ALGORITHMS
from optimist_core.algorithms.base import Algorithm, Optimistic
from optimist_core.job import Job
from optimist_core.mdp import MDP

Kind = TypeVar("Kind", bound=Algorithm)


def variants_of(family: type[Kind], covering: bool = True) -> list[Kind]:
    """No guarantee applies to sets that do not cover. `claims/published.py` checks those forms."""
    kinds = [kind for kind in ALGORITHMS.values() if issubclass(kind, family)]
    return [one for kind in kinds for one in kind.variants() if one.covers == covering]


def optimistic_variants() -> list[Optimistic]:
    """Those that have confidence sets."""
    return [variant for variant in variants_of(Optimistic) if variant.has_sets]


def unscored_job(
    algorithm: Algorithm, mdp: MDP, horizon: int, seed: int, delta: float = 0.05
) -> Job:
    """A job with no pseudo-regret, which any model allows."""
    return Job(algorithm, mdp, np.zeros(mdp.available.shape), np.array([horizon]), delta, seed)
