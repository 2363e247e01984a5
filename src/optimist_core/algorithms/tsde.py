"""Posterior sampling with episodes that grow by one step at a time."""

from typing import Literal

from optimist_core.algorithms.posterior import PSRL


class TSDE(PSRL):
    """Thompson sampling with dynamic episodes, each at most one step longer than the last."""

    name = "tsde"
    sources = ("ouyang2017learning",)
    dynamic_episodes = True

    episodes: Literal["doubling"] = "doubling"
    """An episode also ends once a pair with N visits has been played more than growth·N times."""

    @property
    def departure(self) -> str:
        return "TSDE used uniform priors, and solved the model drawn at step t to within 1/t."
