"""A Gymnasium environment with a transition table, given itself or by name, as a model."""

import ast
import atexit
import contextlib
import gc
import importlib
import inspect
import re
import typing
from collections.abc import Callable
from fractions import Fraction
from types import NoneType, UnionType
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from gymnasium.envs import registration
from pydantic import TypeAdapter

from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_core.memory import require_size
from optimist_core.options import Whole, split_options

HARMLESS_WRAPPERS = (wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker)
VERSIONED = re.compile(r"-v\d+\s*$")

Outcome = tuple[int, int, int, float, float]
READERS: dict[type, tuple[str, Callable[[str], Any]]] = {
    bool: ("true or false", TypeAdapter(bool).validate_python),
    int: ("a whole number", TypeAdapter(Whole).validate_python),
    float: ("a number", lambda text: float(Fraction(text) if "/" in text else text)),
}
SEQUENCES = {list, tuple}
WORDS = {"true": True, "false": False, "none": None}
SWITCH_WORDS = {"yes", "no", "on", "off", "y", "n", "t", "f"}
Expectation = tuple[tuple[Any, ...], Any]
"""The types that an annotation allows, and the default."""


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
    atexit.unregister(gc.freeze)  # foreign objects may have files to close at exit
    try:
        return gymnasium.make(name, **_typed_options(name, options))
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


def _typed_options(name: str, options: dict[str, str]) -> dict[str, Any]:
    """Options as the types that the constructor expects: to Python, the text "no" is true."""
    if not options:
        return {}
    parameters = _parameters(gymnasium.make) | _parameters_of_environment(name)
    unknown = (), None
    return {key: _value(key, text, *parameters.get(key, unknown)) for key, text in options.items()}


def _parameters_of_environment(name: str) -> dict[str, Expectation]:
    module, _, name = name.rpartition(":")
    if module:
        importlib.import_module(module)
    namespace, stem, version = registration.parse_env_id(name)
    if version is None:
        version = registration.find_highest_version(namespace, stem)
    spec = gymnasium.spec(registration.get_env_id(namespace, stem, version))
    creator: Any = spec.entry_point
    if isinstance(creator, str):
        creator = registration.load_env_creator(creator)
    # A subclass often hands **kwargs on to its base.
    bases = reversed(creator.__mro__) if isinstance(creator, type) else ()
    found: dict[str, Expectation] = {key: ((), value) for key, value in spec.kwargs.items()}
    for function in [base.__init__ for base in bases] or [creator]:  # type: ignore[misc]
        for key, (types, default) in _parameters(function).items():
            if types or default is not None:
                found[key] = types, default
    return found


def _parameters(function: Callable[..., Any]) -> dict[str, Expectation]:
    hints = {}
    with contextlib.suppress(NameError, TypeError):  # names that only a type checker imports
        hints = typing.get_type_hints(function)
    return {
        key: (_types(hints.get(key)), None if p.default is p.empty else p.default)
        for key, p in inspect.signature(function).parameters.items()
    }


def _types(hint: Any) -> tuple[Any, ...]:
    origin = typing.get_origin(hint)
    if origin in (typing.Union, UnionType):
        return tuple(kind for part in typing.get_args(hint) for kind in _types(part))
    if origin is typing.Literal:
        return tuple(map(type, typing.get_args(hint)))
    return () if hint is None else (origin or hint,)


def _value(key: str, text: str, annotated: tuple[Any, ...], default: Any) -> Any:
    literal = _literal(text)
    kinds = {*(annotated or [type(default)])} - {NoneType}
    if literal is None and (NoneType in annotated or default is None or kinds == {str}):
        return None
    if kinds == {str}:
        return literal if isinstance(literal, str) else text
    if kinds and kinds <= READERS.keys():
        if kinds == {int} and not annotated:  # a default of 0 may well stand for 0.0
            kinds.add(float)
        return _scalar(key, text, kinds)
    if kinds and kinds <= SEQUENCES and not isinstance(literal, list | tuple):
        raise InputError(f"{key} should be a list such as [1, 2] or ['a', 'b'], got {text!r}")
    if str not in kinds and text.lower() in SWITCH_WORDS:
        if bool in kinds:
            return _scalar(key, text, {bool})
        raise InputError(
            f"the type of {key} is not declared, so {text} is ambiguous: "
            f"write true or false, or {text!r} in quotes for the text"
        )
    return literal


def _scalar(key: str, text: str, kinds: set[type]) -> Any:
    readers = [READERS[kind] for kind in (int, float, bool) if kind in kinds]
    for _, read in readers:
        with contextlib.suppress(ValueError, ArithmeticError):
            return read(text)
    raise InputError(f"{key} should be {' or '.join(rule for rule, _ in readers)}, got {text!r}")


def _literal(text: str) -> Any:
    try:
        return WORDS[text.lower()] if text.lower() in WORDS else ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text
