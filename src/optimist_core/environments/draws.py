"""Random draws that a seed fixes for good, so that a name always means the same model.

NumPy keeps the streams of `PCG64` and of `RandomState`'s methods from changing, but not those of
`Generator`'s: version 2.5 changed its multinomial. Only the exponentials come from a `Generator`,
and all methods are compared with a recorded digest before the first model is drawn.
"""

import functools
import hashlib

import numpy as np
from numpy.typing import ArrayLike

from optimist_core.arrays import Floats, Integers
from optimist_core.errors import OptimistError

RECORDED_DIGEST = "52d4d6448b8a72b8c7664d952d62a60b0b6a80978e9eea33f883224627be6f3f"


class Draws:
    def __init__(self, seed: int) -> None:
        self._bits = np.random.PCG64(seed)
        self._frozen = np.random.RandomState(self._bits)

    def uniform(self, count: int) -> Floats:
        """Numbers in [0, 1)."""
        return self._frozen.random_sample(count)

    def permutation(self, count: int) -> Integers:
        """The numbers below `count`, in random order."""
        return np.asarray(self._frozen.permutation(count), dtype=np.int64)

    def below(self, bound: int, count: int) -> Integers:
        """The high half of bound × a 32-bit word, without the words that would bias it."""
        drawn = np.zeros(count if bound == 1 else 0, dtype=np.int64)
        while missing := count - len(drawn):
            words = self._frozen.randint(2**32, size=missing, dtype=np.uint32)
            high, low = np.divmod(words.astype(np.int64) * bound, 2**32)
            drawn = np.append(drawn, high[low >= 2**32 % bound])
        return drawn

    def laws(self, count: int, size: int) -> Floats:
        """Rows that are uniform on the simplex."""
        weights = np.random.Generator(self._bits).standard_exponential((count, size))
        # The order of additions decides the last bit, and only a running sum has a fixed one.
        weights *= 1 / weights.cumsum(axis=1)[:, -1:]
        return weights

    def multinomial(self, trials: int, laws: Floats) -> Integers:
        """One row of counts for each law."""
        counts = np.zeros(laws.shape, dtype=np.int64)
        if trials:  # versions of NumPy differ in whether no trials use up a draw
            for row, law in enumerate(laws):
                counts[row] = self._frozen.multinomial(trials, law)
        return counts


def fixed_draws(seed: int) -> Draws:
    """The draws for a seed, or an error if this NumPy would give other ones."""
    if _digest() != RECORDED_DIGEST:
        raise OptimistError(
            f"NumPy {np.__version__} draws other random numbers than those that define the seeded "
            "models, so this name would mean another model; install NumPy 2.4 or update optimist"
        )
    return Draws(seed)


@functools.cache
def _digest() -> str:
    """Enough draws to reach the rare branches of each method."""
    draws = Draws(0)
    laws = draws.laws(20_000, 5)
    samples: list[ArrayLike] = [
        laws.astype(np.float32),  # the last bit of a logarithm may depend on the platform
        *(draws.multinomial(trials, laws[:2000]) for trials in (3, 95, 995, 10**6)),
        draws.below(10**7, 5001),
        draws.permutation(1000),
        draws.uniform(100),
    ]
    return hashlib.sha256(np.concatenate(samples, axis=None).astype("<f8").tobytes()).hexdigest()
