"""Read fields as numbers or as truth values, refusing what could mean two things."""

import logging
import math
import re
from collections.abc import Sequence

import numpy as np

from optimist.io.columns import Column
from optimist.io.headers import COST_NAMES, key
from optimist_core.arrays import Flags, Floats
from optimist_core.errors import InputError

MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
FRACTION = re.compile(r"([-+]?\d+) */ *(\d+)", re.ASCII)
TRUE = ("true", "t", "yes", "1", "1.0", "1,0")
FALSE = ("false", "f", "no", "0", "0.0", "0,0")

log = logging.getLogger(__name__)


def numbers(column: Column, also: float | None = None) -> Floats:
    """Decimals and fractions. They are finite, or the one infinity that is `also` allowed."""
    values = np.fromiter(map(_number, column.texts), np.float64, len(column.texts))
    allowed = np.isfinite(values) if also is None else np.isfinite(values) | (values == also)
    if field := column.first(~allowed):
        raise InputError(f"numbers should be finite and without grouping or units, but {field}")
    return values[column.codes]


def rewards(column: Column, *, may_forbid: bool) -> Floats:
    """Rewards, or minus the costs. Where a reward `may_forbid` an action, it may be -inf."""
    if key(column.title) not in COST_NAMES:
        return numbers(column, -math.inf if may_forbid else None)
    costs = numbers(column, math.inf if may_forbid else None)
    log.warning(
        "the column %r is read as reward = -cost, so a gain is minus an average cost", column.title
    )
    return 0.0 - costs  # -costs would show a cost of 0 as -0


def flags(column: Column) -> Flags:
    """True or false, in any of the usual spellings."""
    words = [text.casefold() for text in column.texts]
    if field := column.first([word not in TRUE + FALSE for word in words]):
        raise InputError(f"a flag should be true or false, or 1 or 0, but {field}")
    return np.array([word in TRUE for word in words])[column.codes]


def require_one_decimal_mark(columns: Sequence[Column]) -> None:
    """Refuse columns in which a comma could group thousands."""
    if not (comma := _first_with(",", columns)):
        return
    if point := _first_with(".", columns):
        raise InputError(f"numbers should share one decimal mark, but {comma} and {point}")
    if all(MAYBE_THOUSANDS.fullmatch(text) for c in columns for text in c.texts if "," in text):
        raise InputError(
            f"{comma}, where the comma could mark decimals or thousands; "
            "write a decimal point, or remove the comma"
        )


def _first_with(mark: str, columns: Sequence[Column]) -> str | None:
    fields = (column.first([mark in text for text in column.texts]) for column in columns)
    return next(filter(None, fields), None)


def _number(text: str) -> float:
    """NaN for what is not a number. Python alone would read 0_5 as 5."""
    text = text.replace(",", ".").replace("−", "-")
    try:
        if "/" in text and (fraction := FRACTION.fullmatch(text)):
            return int(fraction[1]) / int(fraction[2])
        return float(text) if text.isascii() and "_" not in text else math.nan
    except (ValueError, ArithmeticError):
        return math.nan
