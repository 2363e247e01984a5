"""Read fields as the labels of states, actions or episodes."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from optimist.io.columns import Column
from optimist_core.arrays import Integers
from optimist_core.errors import InputError
from optimist_core.mdp_input import Labels

NUMBER = re.compile(r"-?((0|[1-9]\d*)(\.\d*)?|\.\d+|\d(\.\d+)?[eE][-+]\d\d)", re.ASCII)
"""7, 7.0, 0.50 or numpy's 7.000e+00, but not 007 or 1e3, which may be names."""


def labels(*columns: Column) -> tuple[Labels, list[Integers]]:
    """The labels that some columns share, and each column as indices into them.

    Whole numbers are put in order of size, and other labels in the order in which they first come.
    """
    for column in columns:
        if field := column.first([not text for text in column.texts]):
            raise InputError(f"labels should not be empty, but {field}")
    meanings = [[_meaning(text) for text in column.texts] for column in columns]
    spelling: dict[int | Decimal | str, str] = {}
    for column, meant in zip(columns, meanings, strict=True):
        for text, meaning in zip(column.texts, meant, strict=True):
            spelling.setdefault(meaning, text if isinstance(meaning, Decimal) else str(meaning))
    all_whole = all(isinstance(meaning, int) for meaning in spelling)
    ordered: list[Any] = sorted(spelling) if all_whole else list(spelling)
    if not all_whole:
        _require_unlike(list(spelling.values()))
    index = {meaning: number for number, meaning in enumerate(ordered)}
    return ordered if all_whole else list(spelling.values()), [
        np.array([index[meaning] for meaning in meant], np.int64)[column.codes]
        for column, meant in zip(columns, meanings, strict=True)
    ]


def start_state(typed: str, states: Labels) -> int:
    """The number of the state whose label was typed."""
    meaning = _meaning(typed)
    for number, label in enumerate(states):
        if _meaning(str(label)) == meaning:
            return number
    shown = ", ".join(map(repr, states[:10])) + (", ..." if len(states) > 10 else "")
    raise InputError(f"start should be one of the states {shown}, got {typed!r}")


def _meaning(text: str) -> int | Decimal | str:
    """One value for all the spellings of a label."""
    if not NUMBER.fullmatch(text):
        return unicodedata.normalize("NFC", text)
    number = Decimal(text)
    return int(number) if number.adjusted() < 18 and number == int(number) else number


def _require_unlike(texts: Sequence[str]) -> None:
    """`Left`, `left.` or `left"` among many `left` is more likely a slip than a second action."""
    first: dict[str, str] = {}
    for text in texts:
        plain = unicodedata.normalize("NFKC", text).casefold().strip('"').removesuffix(".")
        like = first.setdefault(plain, text)
        if like != text:
            raise InputError(
                f"the labels {like!r} and {text!r} could be one or two; "
                "spell them alike, or rename one"
            )
