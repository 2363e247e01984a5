"""The names that people give to columns, and where a header has them."""

import re
from collections.abc import Sequence

from optimist_core.errors import InputError

COST_NAMES = ("cost", "costs")

OTHER_NAMES = {
    "state": (
        *("s", "from", "from_state", "state_from", "idstatefrom", "source", "src"),
        *("source_state", "current_state", "obs", "observation"),
    ),
    "action": ("a", "act", "idaction", "arm"),
    "next_state": (
        *("s'", "state'", "sp", "s_next", "next_s", "next", "state_next", "new_state", "to"),
        *("to_state", "state_to", "idstateto", "target", "target_state", "destination", "dst"),
        *("successor", "next_obs", "next_observation"),
    ),
    "probability": (
        *("p", "pr", "prob", "proba", "transition_probability", "transition_prob", "P(s'|s,a)"),
    ),
    "reward": ("r", "rew", "rewards", "payoff", "R(s,a)", "R(s,a,s')", *COST_NAMES),
    "terminated": ("done", "terminal"),
}


def count_named(header: Sequence[str], columns: Sequence[str]) -> int:
    """How many of the columns a row would name, if it were the header."""
    keys = [key(title) for title in header]
    return sum(bool(_matches(keys, column)) for column in columns)


def positions(
    header: Sequence[str], required: Sequence[str], optional: Sequence[str]
) -> dict[str, int]:
    """Where each required column is, and each optional one that is there."""
    keys = [key(title) for title in header]
    found = {column: _matches(keys, column) for column in (*required, *optional)}
    for column, matches in found.items():
        if len(matches) > 1 or (not matches and column in required):
            raise InputError(
                f"the header should name the column {column!r} once, got {str(header)[:200]}"
            )
    return {column: matches[0] for column, matches in found.items() if matches}


def key(title: str) -> str:
    """`Next State`, `next-state` and `next_state` are one name, but `s` and `s'` are two."""
    primed = re.sub(r"^([^'‘’′]+)['’′]\s*$", r"\1prime", title.strip())
    return re.sub(r"[\W_]", "", primed.casefold())


def _matches(keys: Sequence[str], column: str) -> list[int]:
    """A column's own name comes first, so that a `cost` beside a `reward` is ignored."""
    for names in [column], OTHER_NAMES.get(column, ()):
        wanted = {key(name) for name in names}
        if matches := [position for position, name in enumerate(keys) if name in wanted]:
            return matches
    return []
