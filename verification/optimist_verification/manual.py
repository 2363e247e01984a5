"""What the papers and the manual state, written out again for the checks.

The twins share their constants and their streams, so their agreement says nothing of those. This
module imports neither twin, and a change to the product must be repeated here on purpose.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

# docs/ucrl.md and docs/bandits.md
EPISODIC_TIE, BANDIT_TIE = 1e-9, 1e-12
BYTES_PER_DRAW = 6


def model_stream(seed: int, run: int) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(run, 0))))


def learner_stream(seed: int, run: int) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(run, 1))))


def episode_budget(name: str, visits: ArrayLike) -> NDArray[np.int64]:
    """How often an episode may play a pair that had so many visits before it."""
    return np.maximum(1, np.asarray(visits, np.int64) // (2 if name == "ucrl-mix" else 1))


def precision(name: str, time: int) -> float:
    return 1 / time if name in ("ucrl2b", "psrl") else 1 / math.sqrt(time)


def tie_tolerance(name: str, time: int) -> float:
    return min(EPISODIC_TIE, precision(name, time) / 4)


def planning_rules(name: str) -> dict[str, float]:
    return {
        "damp_after": 0 if name == "ucrl2b" else 1000,
        "damping": 0.9,
        "noss_guard": 2.0**-30,
        "hand_over_after": 10**4,
        "max_sweeps": 10**7,
    }


def ucrl3_level(S: int, A: int, delta: float) -> float:
    return delta / (S * A * (3 + 3 * S))


def ucb_radius(n: int, t: int, delta: float) -> float:
    return math.sqrt(2 * math.log(t / delta) / n)


def elimination_radius(n: int, K: int, delta: float) -> float:
    return math.sqrt(math.log(4 * K * n**2 / delta) / (2 * n))


def ucb_bound(K: int, times: ArrayLike, delta: float) -> Floats:
    T = np.asarray(times, np.float64)
    return np.asarray(np.sqrt(32 * K * T * (np.log(T) - math.log(delta))))


def ucb1_bound(gaps: Floats, T: int) -> float:
    """Auer, Cesa-Bianchi and Fischer 2002, theorem 1."""
    return float(sum(8 * math.log(T) / gap + (1 + math.pi**2 / 3) * gap for gap in gaps if gap))


def ucrl2_bound(S: int, A: int, D: float, times: ArrayLike, delta: float) -> Floats:
    """Jaksch, Ortner and Auer 2010, theorem 2."""
    T = np.asarray(times, np.float64)
    return np.asarray(34 * D * S * np.sqrt(A * T * (np.log(T) - math.log(delta))))


def lower_bound(S: int, A: int, D: float, T: int) -> float:
    """0.015·√(D′kA′T), as in docs/bounds.md."""
    return 0.015 * math.sqrt(D / 4 * (S // 2) * ((A - 1) // 2) * T)
