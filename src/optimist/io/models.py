"""A model from a file of any format, with the options that follow its name."""

import os
from typing import Annotated, Literal

from pydantic import BeforeValidator

from optimist.io.model_arrays import from_archive, from_matlab
from optimist.io.model_tables import from_table
from optimist.io.paths import PRISM_SUFFIXES, reading
from optimist_core.errors import InputError
from optimist_core.mdp import MDP, Noise
from optimist_core.options import Options, build


def _two_ends(text: str) -> list[str]:
    ends = text.strip("()[]").split(",")
    if len(ends) != 2 or "_" in text:
        raise ValueError("should be two numbers, as in reward_range=0,0.5")
    return [end.strip() for end in ends]


class FileOptions(Options):
    order: Literal["state-first", "action-first", "action-last"] | None = None
    reward_range: Annotated[tuple[float, float] | None, BeforeValidator(_two_ends)] = None
    start: str | None = None
    noise: Noise = None


def read_model(path: str | os.PathLike[str], options: str = "") -> MDP:
    """`options` is text such as ``order=action-first,start=2``."""
    with reading(path) as file:
        parsed = build("file", f"options:{options}", {"options": FileOptions})
        given = parsed.model_dump(exclude_none=True)
        suffix = file.suffix.lower()
        if suffix == ".npz":
            return from_archive(file, **given)
        if suffix == ".mat":
            return from_matlab(file, **given)
        if suffix in PRISM_SUFFIXES:
            raise InputError(
                "PRISM's formats are not read; write the model as a table with the columns "
                "state, action, next_state, probability and reward"
            )
        if parsed.order:
            raise InputError("order is an option of .npz and .mat files, not of tables")
        return from_table(file, **given)
