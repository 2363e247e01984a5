"""Rounding in a stated direction: of a printed bound, and of the weights that end an episode."""

from decimal import ROUND_CEILING, Context


def upper_bound_text(bound: float) -> str:
    """Two significant digits, rounded up."""
    return f"{float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(repr(bound))):g}"


WHOLE_SUM = 2**62
WEIGHT_MARGIN = 1 + 2.0**-50
"""An episode's sum Σ w·ν ≥ 1 is decided in integers, so that it depends on the counts ν alone.

A weight w counts as ⌈min(1, w·WEIGHT_MARGIN)·WHOLE_SUM⌉, and the limit is WHOLE_SUM. The margin
outweighs the rounding of w: three plays of weight 1/3 reach the limit, as do 49 of weight 1/49.
"""
