"""A learner's steps, from a table with one row a step."""

import os
from dataclasses import dataclass

import numpy as np

from optimist.io.columns import Column, read_columns
from optimist.io.fields import labels, require_one_decimal_mark, rewards
from optimist.io.paths import reading
from optimist_core.arrays import Floats, Integers
from optimist_core.errors import InputError
from optimist_core.mdp_input import MAX_PAIRS, Labels

MISSING = {"", "NA", "NaN", "nan", "None"}
"""How spreadsheets, R, MATLAB and Python write a value that is not there."""


@dataclass(frozen=True, eq=False)
class Trace:
    """Step t played `action[t]` in `state[t]`; the file calls it `state_labels[state[t]]`."""

    state: Integers
    action: Integers
    reward: Floats
    episode: Integers | None
    """Counted from 0 in steps of 1, or None if the file has no such column or it is empty."""
    state_labels: Labels
    action_labels: Labels


def read_trace(path: str | os.PathLike[str], *, bandit: bool = False) -> Trace:
    """Read the columns state, action, reward and, if it is there, episode.

    States or actions that are all numbers from 0 up keep their numbers, even if some never come.
    The log of a `bandit` needs no state column.
    """
    with reading(path) as file:
        names = ("state", "action", "reward")
        table = read_columns(file, names[bandit:], ["episode", *names[:bandit]])
        reward = rewards(table["reward"], may_forbid=False)
        require_one_decimal_mark([table["reward"]])
        state_labels, state = (
            _as_written(table["state"])
            if "state" in table
            else (range(1), np.zeros(len(reward), np.int64))
        )
        action_labels, action = _as_written(table["action"])
        has_episodes = "episode" in table and {*table["episode"].texts} - MISSING
        episode = _episodes(table["episode"]) if has_episodes else None
    return Trace(state, action, reward, episode, state_labels, action_labels)


def _as_written(column: Column) -> tuple[Labels, Integers]:
    names, [codes] = labels(column)
    if all(isinstance(name, int) and 0 <= name < MAX_PAIRS for name in names):
        return range(int(names[-1]) + 1), np.array(names)[codes]
    return names, codes


def _episodes(column: Column) -> Integers:
    names, [episode] = labels(column)
    for row in np.flatnonzero(np.diff(episode) < 0) + 1:
        raise InputError(
            f"episodes should come in order, but {names[episode[row]]!r} follows "
            f"{names[episode[row - 1]]!r} in data row {row + 1}"
        )
    return episode
