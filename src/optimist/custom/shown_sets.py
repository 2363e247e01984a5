"""Test the confidence sets that a user's learner shows against the true model."""

import inspect
import reprlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from optimist.custom.jitclasses import is_compiled
from optimist.custom.mistakes import method_of, mistake
from optimist.custom.runs import OwnRun, own_run
from optimist.custom.statistics import Statistics
from optimist.parts.confidence import ConfidenceSets
from optimist.parts.sets import Boxes, KLBalls, L1Balls, TransitionSets
from optimist_core.errors import InputError
from optimist_core.job import Job

GROWTH = 1.2
"""A learner that is stepped shows its sets each time that the steps have grown by this factor."""
KINDS = {kind.__name__: kind for kind in (L1Balls, Boxes, KLBalls)}


def shown_sets(own: OwnRun, job: Job, statistics: Statistics) -> ConfidenceSets | TransitionSets:
    """What the learner's `confidence_sets` returns now."""
    written = method_of(own.learner, "confidence_sets")
    asks = len(inspect.signature(written).parameters) > is_compiled(own.learner)
    shown: Any = own.learner.confidence_sets(*[statistics] * asks)
    if isinstance(shown, tuple) and len(shown) == 3 and str(shown[0]) in KINDS:
        shown = KINDS[shown[0]](*shown[1:])  # compiled code cannot make the object itself
    sets = shown.transitions if isinstance(shown, ConfidenceSets) else shown
    if not isinstance(sets, TransitionSets) or sets.shape != job.mdp.available.shape:
        got = f"sets for {sets.shape}" if isinstance(sets, TransitionSets) else reprlib.repr(shown)
        raise mistake(
            written,
            f"confidence_sets should return {', '.join(KINDS)} or ConfidenceSets for "
            f"{job.mdp.available.shape} pairs, but {job.algorithm} returned {got}",
        )
    return shown if isinstance(shown, ConfidenceSets) else sets


class ShownSets:
    """`tested` says which sets were looked at, and when."""

    def __init__(self) -> None:
        self.tested = ""

    def count_misses(self, job: Job, runs: int) -> int:
        """The number of runs in which a set that was shown excludes the truth."""
        return sum(self._ever_misses(job, index) for index in range(runs))

    def _ever_misses(self, job: Job, index: int) -> bool:
        mdp = job.mdp
        laws = mdp.transitions.toarray().reshape(*mdp.available.shape, -1)
        with own_run(job, index, "fast") as own:
            if not callable(getattr(own.learner, "confidence_sets", None)):
                raise InputError(
                    f"coverage needs confidence sets, but {job.algorithm} has no method "
                    "confidence_sets to show them"
                )
            for statistics in _pauses(own, job):
                shown = shown_sets(own, job, statistics)
                what = "rewards and transitions"
                if isinstance(shown, ConfidenceSets):
                    inside = shown.contains(mdp)
                else:
                    what, inside = "transitions alone", shown.contains(laws)
                when = (
                    "at each plan" if own.planner else f"whenever t had grown by {GROWTH - 1:.0%}"
                )
                self.tested = f"{what}, {when}"
                if not inside.all():
                    return True
        return False


def _pauses(own: OwnRun, job: Job) -> Iterator[Statistics]:
    if own.planner:
        yield from (own.planner.statistics for _ in own.run.episodes())
        return
    played = 0
    while left := job.task.horizon - played:
        steps = min(left, max(1, int(played * (GROWTH - 1))))
        own.run.play(steps)
        played += steps
        yield Statistics(job.mdp, np.array(own.run.counts))
