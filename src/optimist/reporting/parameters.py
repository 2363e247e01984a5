"""The options of a result's algorithm and environment, as numbers where they are numbers."""

import contextlib
import inspect
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from optimist.reporting.result import Result
from optimist_core.algorithms import ALGORITHMS
from optimist_core.environments import ENVIRONMENTS
from optimist_core.errors import InputError
from optimist_core.options import split_options

KINDS = "algorithm", "environment"
COLUMNS = "environment", "algorithm", "run", "time", "regret", "pseudo_regret"


class Name(NamedTuple):
    """Such as ``riverswim:states=6``, taken apart."""

    stem: str
    options: Mapping[str, str]

    def without(self, parameter: str) -> str:
        """The text of the name, less that option."""
        option = re.sub(f"^({'|'.join(KINDS)})_", "", parameter)
        listed = ",".join(f"{key}={value}" for key, value in self.options.items() if key != option)
        return f"{self.stem}:{listed}" if listed else self.stem


def name_of(result: Result, kind: str) -> Name:
    """How its algorithm or its environment would be typed."""
    text = str(result.algorithm) if kind == "algorithm" else result.source or result.environment
    text = "".join(filter(str.isprintable, text))
    if match := re.fullmatch(r"([^=]*?):(\s*[\w-]+\s*=.*)", text):
        with contextlib.suppress(InputError):  # a label is free text
            return Name(match[1].strip(), split_options(match[2], text))
    return Name(text, {})


def swept(results: Sequence[Result]) -> dict[str, list[Any]]:
    """For each option that varies within one algorithm or environment, its value in each result.

    The value is None where there is no such option. A name that is taken gets the kind in front.
    """
    found = {kind: _swept(results, kind) for kind in KINDS}
    names = [*COLUMNS, "seed", *(option for kind in KINDS for option in found[kind])]
    columns = {
        f"{kind}_{option}" if names.count(option) > 1 else option: values
        for kind in KINDS
        for option, values in found[kind].items()
    }
    for row, result in enumerate(results):
        for column, value in (result.imported or {}).items():
            if column != "seed":
                columns.setdefault(column, [None] * len(results))[row] = value
    return columns


def parameters(results: Sequence[Result]) -> dict[str, list[Any]]:
    """All that regret can be drawn against: swept options, the models' sizes and the horizon."""
    columns = swept(results)
    for size in ("states", "actions"):
        given = columns.get(size, [None] * len(results))
        columns[size] = [getattr(r.mdp, size, v) for r, v in zip(results, given, strict=True)]
    return columns | {"horizon": [int(result.times[-1]) for result in results]}


def _swept(results: Sequence[Result], kind: str) -> dict[str, list[Any]]:
    names = [name_of(result, kind) for result in results]
    defaults = {stem: _defaults(kind, stem) for stem in {name.stem for name in names}}
    columns = {}
    for option in dict.fromkeys(option for name in names for option in name.options):
        values = [
            _typed(name.options[option])
            if option in name.options
            else defaults[name.stem].get(option)
            for name in names
        ]
        if len({(name.stem, value) for name, value in zip(names, values, strict=True)}) > len(
            defaults
        ):
            columns[option] = values
    return columns


def _defaults(kind: str, stem: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if kind == "algorithm" and stem in ALGORITHMS:
        found = {option: field.default for option, field in ALGORITHMS[stem].model_fields.items()}
    elif kind == "environment" and stem in ENVIRONMENTS:
        found = {o: p.default for o, p in inspect.signature(ENVIRONMENTS[stem]).parameters.items()}
    return {o: value for o, value in found.items() if isinstance(value, int | float | str)}


def _typed(text: str) -> Any:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)
