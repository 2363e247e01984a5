"""A model from a table with one row an outcome."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from optimist.io.columns import read_columns
from optimist.io.labels import labels, start_state
from optimist.io.numbers import flags, numbers, require_one_decimal_mark, rewards
from optimist.io.rounding import rescaled
from optimist_core.arrays import Flags, Floats, Integers
from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_core.mdp_input import Labels

COLUMNS = ("state", "action", "next_state", "probability", "reward")


class Rows(NamedTuple):
    state: Integers
    action: Integers
    next_state: Integers
    probability: Floats
    reward: Floats


def from_table(path: Path, start: str | None = None, **options: Any) -> MDP:
    """`start` is a label. By default it is the state of the first row."""
    table = read_columns(path, COLUMNS, ["terminated"])
    probability, reward = numbers(table["probability"]), rewards(table["reward"], may_forbid=True)
    require_one_decimal_mark([table["probability"], table["reward"]])
    states, (state, next_state) = labels(table["state"], table["next_state"])
    actions, (action,) = labels(table["action"])
    probability = rescaled(probability, table["probability"], state * len(actions) + action)
    rows = Rows(state, action, next_state, probability, reward)
    first = int(state[0]) if start is None else start_state(start, states)
    if "terminated" in table and (ends := flags(table["terminated"])).any():
        rows, states, first = _restarting(rows, ends, states, first)
    return MDP.from_outcomes(
        *rows,
        start=first,
        state_labels=states,
        action_labels=actions[: rows.action.max() + 1],
        **options,
    )


def _restarting(rows: Rows, ends: Flags, states: Labels, start: int) -> tuple[Rows, Labels, int]:
    """The end of an episode leads to the start, and states out of its reach are dropped."""
    pair = rows.state * (rows.action.max() + 1) + rows.action
    forbids = np.isneginf(rows.reward) & (rows.probability > 0)
    never = (rows.probability == 0) | np.isin(pair, pair[forbids])
    rows = rows._replace(next_state=np.where(ends | never, start, rows.next_state))
    steps = np.ones(len(pair)), (rows.state, rows.next_state)
    graph = sparse.csr_array(steps, shape=(len(states), len(states)))
    kept = np.sort(breadth_first_order(graph, start, return_predecessors=False))
    reached = np.isin(rows.state, kept)
    if not reached.any():
        raise InputError(f"the start needs an available action, but {states[start]!r} has none")
    rows = Rows._make(column[reached] for column in rows)
    rows = rows._replace(
        state=kept.searchsorted(rows.state), next_state=kept.searchsorted(rows.next_state)
    )
    return rows, [states[state] for state in kept.tolist()], int(kept.searchsorted(start))
