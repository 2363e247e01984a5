"""Rescale probabilities that miss a sum of 1 by no more than their rounding explains."""

import logging
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from optimist.io.columns import Column
from optimist_core.arrays import Floats, Integers
from optimist_core.mdp_input import ROW_SUM_TOLERANCE

log = logging.getLogger(__name__)


def rescaled(probability: Floats, typed: Column, pair: Integers) -> Floats:
    """Other sums are left as they are, for the model to accept or refuse."""
    _, pair, sizes = np.unique(pair, return_inverse=True, return_counts=True)
    sums = np.bincount(pair, probability)
    codes, ends = typed.codes[np.argsort(pair)], np.cumsum(sizes)
    rounded = np.zeros(len(sums), bool)
    for off in np.flatnonzero(abs(sums - 1) > ROW_SUM_TOLERANCE):
        texts = [typed.texts[code] for code in codes[ends[off] - sizes[off] : ends[off]]]
        rounded[off] = 0 < sums[off] < 2 and _could_be_rounded(texts, abs(sums[off] - 1))
    if rounded.any():
        log.warning(
            "the probabilities of %d of the state-action pairs are taken as rounded, and rescaled "
            "to sum to 1; the furthest sum was %.9g",
            rounded.sum(),
            max(sums[rounded], key=lambda total: abs(total - 1)),
        )
    return probability / np.where(rounded, sums, 1.0)[pair]


def _could_be_rounded(texts: Sequence[str], gap: float) -> bool:
    """Each decimal may be off by half of its last place. Zeros and fractions are exact."""
    decimals = [Decimal(t.replace(",", ".").replace("−", "-")) for t in texts if "/" not in t]
    places = [(10.0 ** int(d.as_tuple().exponent), _one_digit(d)) for d in decimals if d > 0]
    finest = min((place for place, _ in places), default=0.0)
    # The 0.5 beside a 0.25 stands for 0.50, as programs drop the zeros at the end.
    slack = sum(finest if one_digit else place for place, one_digit in places) / 2
    # Ties explain (0.13, 0.88). With one digit, as in (0.5, 0.6) or (1, 1), a slip is likelier.
    ties = not all(one_digit for _, one_digit in places)
    return gap < slack * (1 + 1e-9 if ties else 1 - 1e-9)


def _one_digit(number: Decimal) -> bool:
    return not any(number.as_tuple().digits[1:])
