"""Optimistic reinforcement learning in bandits and average-reward MDPs.

The public names are listed in `optimist.api`. They load on first use, so that `optimist --help`
does not wait for numpy.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from optimist.api import *  # noqa: F403

    __version__: str
else:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("optimist")
        if name in ("audit", "gym"):
            return importlib.import_module(f"optimist.{name}")
        if name == "__all__":
            return __dir__()
        if name != "api" and name in __dir__():
            found = getattr(importlib.import_module("optimist.api"), name)
            return globals().setdefault(name, found)  # a learner's `plan` asks at every episode
        raise AttributeError(f"module 'optimist' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [name for name in dir(importlib.import_module("optimist.api")) if name[0] != "_"]
