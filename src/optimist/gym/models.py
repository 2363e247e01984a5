"""A Gymnasium environment that publishes its transition table, as a continuing model."""

import contextlib
import re
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers

from optimist.gym.options import typed_options
from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_core.mdp_size import require_size
from optimist_core.options import split_options

HARMLESS_WRAPPERS = (wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker)
VERSIONED = re.compile(r"-v\d+\s*$")

Outcome = tuple[int, int, int, float, float]


def from_gymnasium(env: gymnasium.Env[Any, Any]) -> MDP:
    """The model in `env.unwrapped.P`, where the end of an episode leads to the start distribution.

    Only the states that can be reached are kept, with their old numbers as `state_labels`. The
    start is the first of the likeliest start states. A time limit is ignored.
    """
    source = _table_holder(env)
    chances = np.asarray(source.initial_state_distrib, dtype=np.float64)
    starts = {int(state): float(chances[state]) for state in np.flatnonzero(chances)}
    if not starts:
        raise InputError("initial_state_distrib should give some state a chance, but is all 0")
    state, action, next_state, probability, reward = zip(*_outcomes(source.P, starts), strict=True)
    kept = np.union1d(state, next_state)
    return MDP.from_outcomes(
        *(kept.searchsorted(state), action, kept.searchsorted(next_state), probability, reward),
        start=int(kept.searchsorted(chances.argmax())),
        state_labels=kept.tolist(),
    )


def from_name(text: str) -> MDP:
    """From text such as ``FrozenLake-v1:map_name=8x8,is_slippery=no`` or ``module:Env-v0``."""
    parts = text.split(":")
    has_module = len(parts) > 1 and "=" not in parts[1] and not VERSIONED.search(parts[0])
    length = 2 if has_module and parts[1].strip() else 1
    name = ":".join(part.strip() for part in parts[:length])
    options = split_options(":".join(parts[length:]), text)
    try:
        with contextlib.closing(_made(name, options)) as env:
            return from_gymnasium(env)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _made(name: str, options: dict[str, str]) -> gymnasium.Env[Any, Any]:
    try:
        return gymnasium.make(name, **typed_options(name, options))
    except InputError:
        raise
    except Exception as error:  # the constructor is foreign code, and may raise anything
        raise InputError(f"Gymnasium could not make it: {error!r}") from None


def _table_holder(env: Any) -> Any:
    while isinstance(env, gymnasium.Wrapper):
        if type(env) not in HARMLESS_WRAPPERS:
            raise InputError(
                f"the table P does not describe the wrapper {type(env).__name__}; "
                "pass env.unwrapped for the model without it"
            )
        env = env.env
    for table in ("P", "initial_state_distrib"):
        if not hasattr(env, table):
            raise InputError(
                f"a model needs the table {table}, which {type(env).__name__} lacks; "
                "optimist.gym.drive runs a learner without one"
            )
    if getattr(env, "fickle_passenger", False):
        raise InputError("Taxi's table P does not describe fickle_passenger")
    return env


def _outcomes(table: Any, starts: dict[int, float]) -> list[Outcome]:
    """Search outward from the start states."""
    outcomes: list[Outcome] = []
    found, waiting, checked = set(starts), list(starts), 0
    while waiting:
        state = waiting.pop()
        for action in range(len(table[state])):
            for probability, landing, reward, ends in table[state][action]:
                successors = starts if ends else {int(landing): 1.0}
                for successor, share in successors.items() if probability else ():
                    outcomes.append((state, action, successor, probability * share, reward))
                    if successor not in found:
                        found.add(successor)
                        waiting.append(successor)
        if len(outcomes) >= 1.1 * checked:  # asking for the free memory at every state is slow
            require_size(len(found), len(table[state]), checked := len(outcomes))
    return outcomes
