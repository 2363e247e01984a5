"""`optimist list`."""

import inspect
from collections.abc import Callable, Mapping
from typing import Literal, get_args, get_origin

import click


@click.command("list")
def command() -> None:
    """List the algorithms and environments, with their options."""
    from optimist_core.algorithms import ALGORITHMS
    from optimist_core.environments import ENVIRONMENTS

    _section("Algorithms", ALGORITHMS)
    _section("Environments", ENVIRONMENTS)
    click.echo("Write name:option=value,option=value. The first value shown is the default.")


def _section(title: str, constructors: Mapping[str, Callable[..., object]]) -> None:
    click.echo(title)
    width = max(map(len, constructors))
    for name, constructor in constructors.items():
        summary = (inspect.getdoc(constructor) or "").partition("\n")[0]
        click.echo(f"  {name:{width}}  {summary}")
        options = [_option(parameter) for parameter in _parameters(constructor)]
        if options:
            click.echo(f"  {'':{width}}    {'  '.join(options)}")
    click.echo()


def _parameters(constructor: Callable[..., object]) -> list[inspect.Parameter]:
    if hasattr(constructor, "model_rebuild"):
        constructor.model_rebuild()  # pydantic writes the signature when it first builds a class
    listed = inspect.signature(constructor).parameters.values()
    return [parameter for parameter in listed if parameter.kind != parameter.VAR_KEYWORD]


def _option(parameter: inspect.Parameter) -> str:
    if parameter.default is parameter.empty:
        return f"{parameter.name}=(required)"
    default = parameter.default
    shown = ",".join(map(str, default)) if isinstance(default, tuple) else default
    values = ["(unset)" if default is None else shown, *_choices(parameter.annotation)]
    return f"{parameter.name}={'|'.join(dict.fromkeys(map(str, values)))}"


def _choices(annotation: object) -> list[object]:
    if annotation is bool:
        return [False, True]
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _choices(part)]
