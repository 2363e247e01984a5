"""Check the tables that a user hands to a part."""

from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from optimist.settings import Twin
from optimist_core.arrays import Flags, Floats
from optimist_core.errors import InputError
from optimist_core.mdp_input import ROW_SUM_TOLERANCE, real_numbers
from optimist_core.options import require_known


def is_fast(engine: Twin) -> bool:
    """Which twin computes."""
    require_known("engine", str(engine), get_args(Twin))
    return engine == "fast"


def require(name: str, rule: str, table: Floats, holds: Flags) -> None:
    """Name the first entry of `table` that breaks a rule."""
    if not holds.all():
        place = tuple(np.argwhere(~holds)[0].tolist())
        words = ("state", "action", "next state")
        where = ", ".join(f"{word} {index}" for word, index in zip(words, place, strict=False))
        raise InputError(f"{name} should {rule}, got {table[place]:g} at {where}")


def require_counts(name: str, table: Floats) -> None:
    """Refuse what an integer of 64 bits cannot count."""
    require(
        name,
        "be whole numbers of at least 0",
        table,
        (table >= 0) & (table < 2**63) & (table == np.rint(table)),
    )


def shaped(name: str, given: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """A table of this shape, or one number for all its entries.

    Nothing else is broadcast: with as many actions as states, the wrong axis would go unnoticed.
    """
    table = real_numbers(name, given)
    if table.ndim == 0:
        return np.full(shape, table)
    if table.shape != shape:
        raise InputError(f"{name} should have shape {shape}, got {table.shape}")
    return table


def per_transition(name: str, given: ArrayLike) -> Floats:
    """A table [S, A, S]."""
    table = real_numbers(name, given)
    if table.ndim != 3 or table.shape[0] != table.shape[2] or not table.size:
        raise InputError(f"{name} should have shape (states, actions, states), got {table.shape}")
    return table


def laws(name: str, given: ArrayLike) -> tuple[Floats, Flags]:
    """Rows of probabilities or of counts as laws, and which rows [S, A] have no samples.

    Those are all 0, or all NaN as 0/0 is, and become uniform.
    """
    table = per_transition(name, given)
    if not 0 <= table.min() <= table.max() < np.inf:
        table = np.where(np.isnan(table).all(axis=2, keepdims=True), 0, table)
        require(name, "be finite and at least 0", table, np.isfinite(table) & (table >= 0))
    totals = table.sum(axis=2)
    empty = totals == 0
    summing_to_one = empty | (abs(totals - 1) <= ROW_SUM_TOLERANCE)
    if not summing_to_one.all() and (table != np.rint(table)).any():
        require(f"each row of {name}", "hold counts or add up to 1", totals, summing_to_one)
    if empty.any():
        table, totals = table + empty[..., np.newaxis], totals + empty * len(table)
    return table / totals[..., np.newaxis], empty
