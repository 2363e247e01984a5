"""When to recommend the leap engine. It is the fast one, given a job that `leaps`."""

from collections.abc import Mapping, Sequence

from optimist.cases import Case
from optimist.names import counted

SECONDS_PER_STEP = 2.5e-9
LONG_SECONDS = 60
LEAST_HORIZON = 10**8
"""Below it, episodes are too short for leaps to gain much."""


def leap_advice(wanted: Mapping[Case, Sequence[int]]) -> str | None:
    """For the runs that are about to be played, if stepping them is slow and leaping is not."""
    slow = {case: len(indices) for case, indices in wanted.items() if _would_gain(case)}
    seconds = SECONDS_PER_STEP * sum(case.settings.horizon * runs for case, runs in slow.items())
    if seconds < LONG_SECONDS:
        return None
    return (
        f"Stepping these runs takes about {_in_words(seconds)} of processor time. "
        'With --engine leap (engine="leap" in Python), runs have the same law, and one of 1e12 '
        "steps typically takes under 0.1 s on 25 states, and a second or two on 100."
    )


def _would_gain(case: Case) -> bool:
    algorithm, settings = case.job.algorithm, case.settings
    long = settings.engine == "fast" and settings.horizon >= LEAST_HORIZON
    return long and algorithm.episodic and not algorithm.needs_order and case.job.continuum is None


def _in_words(seconds: float) -> str:
    minutes = round(seconds / 60)
    return counted(minutes, "minute") if minutes < 120 else counted(round(minutes / 60), "hour")
