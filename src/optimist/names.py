"""From text such as ``riverswim:states=6`` to the thing that it names."""

import os

from optimist.io.paths import path_and_options
from optimist_core.algorithms import ALGORITHMS
from optimist_core.algorithms.base import Algorithm
from optimist_core.continuous import ContinuousMDP
from optimist_core.environments import ENVIRONMENTS
from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_core.options import build


def make(environment: str | os.PathLike[str] | MDP) -> MDP:
    """The model that a name with options, ``gym:NAME`` or a file describes, or the model given."""
    if isinstance(environment, MDP):
        return environment
    if file := model_file(environment):
        from optimist.io.models import read_model

        return read_model(*file)
    if not isinstance(environment, str):
        raise InputError(f"an environment should be a name, a path or an MDP, got {environment!r}")
    if environment.startswith("gym:"):
        return _from_gymnasium(environment.removeprefix("gym:"))
    model: MDP = build("environment", environment, ENVIRONMENTS)
    return model


def make_finite(environment: str | os.PathLike[str] | MDP | ContinuousMDP) -> MDP:
    """As `make`, for a caller that cannot use a continuous model."""
    model: object = environment if isinstance(environment, ContinuousMDP) else make(environment)
    if not isinstance(model, MDP):
        named = "this one" if model is environment else repr(environment)
        raise InputError(f"the model should be finite, but {named} is continuous")
    return model


def model_file(name: object, folder: str | os.PathLike[str] = "") -> tuple[str, str] | None:
    """The path and the options in a name, if it names a file.

    A file that happens to share an environment's name does not hide that environment.
    """
    if isinstance(name, os.PathLike):
        return os.fspath(name), ""
    if not isinstance(name, str) or name.partition(":")[0].strip() in (*ENVIRONMENTS, "gym"):
        return None
    return path_and_options(name, folder)


def _from_gymnasium(text: str) -> MDP:
    try:
        from optimist.gym.models import from_name
    except ModuleNotFoundError as error:
        raise InputError(str(error)) from None
    return from_name(text)


def as_algorithm(algorithm: str | Algorithm) -> Algorithm:
    """The built-in algorithm that a name with options describes, or the algorithm given."""
    if isinstance(algorithm, Algorithm):
        return algorithm
    if not isinstance(algorithm, str):
        raise InputError(
            f"an algorithm should be a name or an object such as UCRL3(), got {algorithm!r}"
        )
    return build("algorithm", algorithm, ALGORITHMS)
