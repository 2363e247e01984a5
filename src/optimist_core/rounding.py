"""Print a bound so that it stays a bound."""

from decimal import ROUND_CEILING, Context


def upper_bound_text(bound: float) -> str:
    """Two significant digits, rounded up."""
    return f"{float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(repr(bound))):g}"
