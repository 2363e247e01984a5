"""Typed options, given in Python or as text such as ``riverswim:states=6,variant=bourel``."""

import contextlib
import difflib
import functools
import inspect
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, ParamSpec, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, validate_call

from optimist_core.errors import InputError
from optimist_core.help_text import Documented

Parameters = ParamSpec("Parameters")
Built = TypeVar("Built")


def _read_exponent(value: object) -> object:
    if isinstance(value, str):
        with contextlib.suppress(InvalidOperation):
            number = Decimal(value)
            # The size test comes first, as 1e999999999 would take minutes to spell out.
            if number.is_finite() and number.adjusted() < 100 and number == int(number):
                return int(number)
    return value


Whole = Annotated[int, BeforeValidator(_read_exponent)]
"""An integer that may be written as 1e6."""

Seed = Annotated[Whole, Field(ge=0)]


@contextlib.contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        rule = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if not first["loc"]:
            raise InputError(rule) from None
        if first["type"].startswith("missing"):
            raise InputError(f"{first['loc'][0]} is required") from None
        raise InputError(f"{first['loc'][0]} {rule}, got {first['input']!r}") from None


def require_known(kind: str, name: str, known: Collection[str]) -> None:
    """Refuse a name that is not among `known`, pointing to the nearest one."""
    if name not in known:
        nearest = difflib.get_close_matches(name.lower(), known, n=1)
        hint = f"did you mean {nearest[0]!r}? " if nearest else ""
        choices = ", ".join(known) or "none"
        raise InputError(f"unknown {kind} {name!r}; {hint}choose from: {choices}")


class Options(BaseModel, metaclass=Documented):
    """A frozen record whose fields are checked against their annotations."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    def __init__(self, /, **options: Any) -> None:
        for option in options:
            require_known("option", option, type(self).model_fields)
        with _as_input_error():
            super().__init__(**options)


def checked(function: Callable[Parameters, Built]) -> Callable[Parameters, Built]:
    """Check and convert a function's arguments according to its annotations."""
    config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False, defer_build=True)
    validated: Callable[..., Built] = validate_call(config=config)(function)
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Built:
        for option in kwargs:
            require_known("option", option, signature.parameters)
        with _as_input_error():
            return validated(**signature.bind_partial(*args, **kwargs).arguments)

    return call


def build(kind: str, text: str, constructors: Mapping[str, Callable[..., Built]]) -> Built:
    """Call the constructor that `text` names, with the options that follow its colon."""
    name, _, listed = (part.strip() for part in text.partition(":"))
    require_known(kind, name, constructors)
    options = split_options(listed, text)
    try:
        return constructors[name](**options)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def split_options(listed: str, text: str) -> dict[str, str]:
    """The items of ``a=1,b=2,3``, which is part of `text`. A value may have commas."""
    options: dict[str, str] = {}
    for item in re.split(r",(?=[^,]*=)", listed) if listed.strip() else []:
        option, equals, value = (part.strip() for part in item.partition("="))
        option = option.replace("-", "_")
        if not equals:
            raise InputError(f"options are written name=value, got {item!r} in {text!r}")
        if option in options:
            raise InputError(f"option {option!r} is given twice in {text!r}")
        options[option] = value
    return options
