"""What the manual states of all learners, written out again. `learners` has the rest.

The twins share their constants and their streams, so their agreement says nothing of those. This
module imports neither twin, and a change to the product must be repeated here on purpose.
"""

import numpy as np

# docs/ucrl.md and docs/bandits.md
EPISODIC_TIE, BANDIT_TIE = 1e-9, 1e-12
BYTES_PER_DRAW = 6
PLANNING_RULES = {
    "damping": 0.9,
    "noss_guard": 2.0**-30,
    "hand_over_after": 10**4,
    "max_sweeps": 10**7,
}


def model_stream(seed: int, run: int) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(run, 0))))


def learner_stream(seed: int, run: int) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(run, 1))))
