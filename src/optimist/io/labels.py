"""Read cells as the labels of states, actions or episodes."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from optimist.io.cells import Column
from optimist_core.arrays import Integers
from optimist_core.errors import InputError
from optimist_core.mdp_input import Labels

NUMBER = re.compile(r"-?((0|[1-9]\d*)(\.\d*)?|\.\d+|\d(\.\d+)?[eE][-+]\d\d)", re.ASCII)
"""7, 7.0, 0.50 or numpy's 7.000e+00, but not 007 or 1e3, which may be names."""


class Numbered(NamedTuple):
    """Row i of column j holds `labels[columns[j][i]]`."""

    labels: Labels
    columns: list[Integers]


def labels(*columns: Column) -> Numbered:
    """Number the labels that some columns share: whole numbers by size, text as it first comes."""
    for column in columns:
        if cell := column.first([not text for text in column.texts]):
            raise InputError(f"labels should not be empty, but {cell}")
    meanings = [[_meaning(text) for text in column.texts] for column in columns]
    spelling: dict[int | Decimal | str, str] = {}
    for column, meant in zip(columns, meanings, strict=True):
        for text, meaning in zip(column.texts, meant, strict=True):
            spelling.setdefault(meaning, text if isinstance(meaning, Decimal) else str(meaning))
    whole = sorted(meaning for meaning in spelling if isinstance(meaning, int))
    all_whole = len(whole) == len(spelling)
    if not all_whole:
        _require_unlike(list(spelling.values()))
    number = {meaning: index for index, meaning in enumerate(whole if all_whole else spelling)}
    return Numbered(
        whole if all_whole else list(spelling.values()),
        [
            np.array([number[meaning] for meaning in meant], np.int64)[column.codes]
            for column, meant in zip(columns, meanings, strict=True)
        ],
    )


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
