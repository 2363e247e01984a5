"""Gymnasium, both ways. docs/gymnasium.md describes the conversions."""

import importlib.util

if importlib.util.find_spec("gymnasium") is None:
    raise ModuleNotFoundError(
        "Gymnasium is not installed; it comes with the extra optimist[gym]", name="gymnasium"
    )

from optimist.gym.interaction import drive, to_gymnasium
from optimist.gym.models import from_gymnasium

__all__ = ["drive", "from_gymnasium", "to_gymnasium"]
