"""The labels of algorithms and environments, as tables, figures and folders show them."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from optimist.settings import MAX_CASES, require_at_most
from optimist_core.errors import InputError


def labelled(
    kind: str,
    given: Any,
    default_label: Callable[[Any], str],
    convert: Callable[[Any], Any] = lambda item: item,
) -> dict[str, Any]:
    """One item, a list or a dictionary, by label. Labels that repeat are numbered."""
    if isinstance(given, str) or not isinstance(given, Mapping | Sequence):
        given = [given]
    if not given:
        raise InputError(f"{kind} should not be empty")
    require_at_most(f"the number of {kind}", len(given), MAX_CASES)
    if isinstance(given, Mapping):
        return {require_label(label): convert(item) for label, item in given.items()}
    items: dict[str, Any] = {}
    for item in map(convert, given):
        label = stem = " ".join(default_label(item).split())
        if label in items:
            numbered = (f"{stem} ({number})" for number in range(2, len(given) + 2))
            label = next(candidate for candidate in numbered if candidate not in items)
        items[label] = item
    return items


def require_label(label: object) -> str:
    """The label, if it is one line of text."""
    breaks = {"Cc", "Cs", "Zl", "Zp"}
    if (
        isinstance(label, str)
        and label.strip()
        and not breaks & {*map(unicodedata.category, label)}
    ):
        return label
    raise InputError(f"a label should be one line of text, got {label!r}")


def counted(number: int, noun: str) -> str:
    """Such as '1 run' or '1,000 runs'."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
