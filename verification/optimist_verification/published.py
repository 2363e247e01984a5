"""Published mean regrets, for δ = 0.05. docs/reproduction.md says how we read them."""

from typing import NamedTuple


class Figure(NamedTuple):
    label: str
    model: str
    horizon: int
    regrets: dict[str, int]
    """By the name here of the algorithm that was run."""


AUTHORS_UCRL3 = "ucrl3:form=authors"
BASELINES = ("ucrl2", "ucrl2b", "kl-ucrl")
RIVER_6, RIVER_25 = "riverswim:states=6,variant=bourel", "riverswim:states=25,variant=bourel"


def _of_four(*regrets: int) -> dict[str, int]:
    return dict(zip((*BASELINES, AUTHORS_UCRL3), regrets, strict=True))


UCRL3_PAPER = (
    Figure("RiverSwim, 6 states", RIVER_6, 10**6, _of_four(76_300, 8_290, 6_000, 809)),
    Figure("RiverSwim, 25 states", RIVER_25, 10**7, _of_four(8_280_000, 112_000, 423_000, 4_990)),
    Figure("Four rooms", "four-room", 10**7, _of_four(350_000, 29_900, 24_500, 6_950)),
    Figure("Two rooms", "two-room", 10**7, _of_four(441_000, 143_000, 162_000, 24_800)),
)
"""Bourel, Maillard and Talebi (2020), figures 3, 4, 6 and 7: means of 50 runs."""

IMED_RL_PAPER = (
    Figure("RiverSwim, 6 states", RIVER_6, 5_000, {AUTHORS_UCRL3: 197}),
    Figure("RiverSwim, 25 states", RIVER_25, 10**4, {AUTHORS_UCRL3: 1_319}),
    Figure("Four rooms", "four-room", 10**4, {AUTHORS_UCRL3: 660}),
)
"""Pesquerel and Maillard (2022), figures 2 to 4, where UCRL3 is a baseline."""
