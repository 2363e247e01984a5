"""Errors that point at the user's own code."""

import inspect
from collections.abc import Callable
from typing import Any

from optimist_core.errors import InputError


def mistake(function: Callable[..., Any], message: str) -> InputError:
    """The message, followed by the file and the line at which `function` is defined."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    place = "" if code is None else f" ({code.co_filename}, line {code.co_firstlineno})"
    return InputError(message + place)


def method_of(learner: Any, name: str) -> Callable[..., Any]:
    """As the user wrote it, even if numba has compiled the class."""
    compiled = getattr(getattr(learner, "_numba_type_", None), "methods", {})
    method: Callable[..., Any] = compiled.get(name) or getattr(learner, name)
    return method


def require_arguments(learner: Any, name: str, *arguments: str) -> None:
    """Refuse a method that cannot be called with these."""
    method = method_of(learner, name)
    unbound = ["self"] * hasattr(learner, "_numba_type_")
    try:
        inspect.signature(method, follow_wrapped=False).bind(*unbound, *arguments)
    except TypeError as error:
        wanted = f"{name}({', '.join(['self', *arguments])})"
        raise mistake(method, f"a learner's method should be {wanted}, but: {error}") from None
    except ValueError:
        pass  # a method written in C may have no signature
