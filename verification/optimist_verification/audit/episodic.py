"""The verdict on a trace of an episodic learner, its power, and what else the trace fits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from optimist_core.algorithms.base import Optimistic
from optimist_core.algorithms.coloured import ColoredUCRL2
from optimist_core.algorithms.span_bounded import SpanBounded
from optimist_verification.audit.findings import Report
from optimist_verification.audit.history import History
from optimist_verification.audit.power import SCALES, UNCONSTRAINED, statement
from optimist_verification.audit.rebuilding import Reading
from optimist_verification.audit.segmenting import Division, Progress, Segmenter
from optimist_verification.audit.trace import Trace
from optimist_verification.subjects import variants_of

SPARE_STARTS = 20_000
"""First steps that a search may try, beyond the greatest possible number of episodes."""
FEW_SPARE_STARTS = 500
"""For a search that is likely to be in vain."""
EPISODES_FOR_POWER = 300


def audit_episodic(
    algorithm: Optimistic, trace: Trace, explain: bool, progress: Progress
) -> Report:
    """With `explain`, measure the power of a trace that passes, or find what else it fits."""
    history, subject = History(trace), str(algorithm)
    segmenter = Segmenter(Reading(algorithm), history)
    spare = FEW_SPARE_STARTS if isinstance(algorithm, SpanBounded) else SPARE_STARTS
    limit = _most_episodes(algorithm, trace) + spare
    division = segmenter.search(limit, proved=False, progress=progress)
    if division.starts is not None:
        return _passed(segmenter, division.starts, explain)
    if segmenter.presumed and (division.finding or isinstance(algorithm, SpanBounded)):
        division = segmenter.search(limit, proved=True, progress=progress)
    if division.finding is None:
        return Report(subject, would_settle=[_doubt(division, limit)])
    others = _alternatives(algorithm) if explain else ()
    fits = [str(other) for other in others if _fits(other, history)]
    if trace.starts is not None:
        return Report(subject, [division.finding], fits=fits)
    searched = (
        f"every division into episodes fails at that step or before it ({division.tried:,} first "
        "steps tried), and one explains all earlier steps"
    )
    return Report(subject, [division.finding], [searched], fits=fits)


def _passed(segmenter: Segmenter, starts: list[int], explain: bool) -> Report:
    reading, trace = segmenter.reading, segmenter.trace
    source = "as given" if trace.starts is not None else "as rebuilt"
    checked = (
        f"{len(trace):,} steps in {len(starts):,} episodes ({source}): each episode ends by the "
        "rule, and no test refutes its actions at the planner's precision"
    )
    if not _constrained(segmenter, starts):
        return Report(str(reading), checked=[checked], would_settle=[UNCONSTRAINED])
    if not explain:
        return Report(str(reading), checked=[checked])
    scaled = (Segmenter(replace(reading, scale=scale), segmenter.history) for scale in SCALES)
    ruled_out = [other.reading.scale for other in scaled if _refuted(other, starts)]
    return Report(str(reading), checked=[checked, statement(ruled_out)], rules_out=ruled_out)


def _late_episodes(segmenter: Segmenter, starts: list[int]) -> list[tuple[int, int]]:
    ends = [*starts[1:], len(segmenter.trace)]
    return list(zip(starts, ends, strict=True))[::-1][:EPISODES_FOR_POWER]


def _constrained(segmenter: Segmenter, starts: list[int]) -> bool:
    """Whether other actions, in the states that some episode visited, would have been refuted."""
    available = segmenter.trace.task.available
    for start, end in _late_episodes(segmenter, starts):
        played = (segmenter.first_plays(start) < end).reshape(available.shape)
        anything = (available & played.any(axis=1, keepdims=True)).ravel()
        if segmenter.refute(segmenter.rebuilder.planning(start), anything):
            return True
    return False


def _refuted(segmenter: Segmenter, starts: list[int]) -> bool:
    return any(
        segmenter.refute(segmenter.rebuilder.planning(start), segmenter.first_plays(start) < end)
        for start, end in _late_episodes(segmenter, starts)
    )


def _doubt(division: Division, limit: int) -> str:
    if division.starts is None:
        return (
            f"no division into episodes was found past step {division.reached + 1:,}, but the "
            f"search stopped after {limit:,} first steps. An episode column would settle it"
        )
    return (
        "some actions fall short of the best, but only where the planner's span bound or its "
        "support selection may account for that. A run with a larger span or with plain EVI, or "
        "a live audit with the sets exposed, would settle it"
    )


def _most_episodes(algorithm: Optimistic, trace: Trace) -> int:
    """An episode multiplies some count by at least 1 + growth/2."""
    plays = np.bincount(trace.pair)
    rises = 1 + np.log(plays[plays > 0]) / np.log1p(algorithm.growth / 2)
    return 2 + int(rises.sum())


def _alternatives(algorithm: Optimistic) -> Iterator[Reading]:
    """Other variants that need no further input, and then departures from this one."""
    if not isinstance(algorithm, ColoredUCRL2):
        for variant in variants_of(Optimistic):
            other = variant.model_copy(update={"known_rewards": algorithm.known_rewards})
            if not isinstance(other, ColoredUCRL2 | SpanBounded) and str(other) != str(algorithm):
                yield Reading(other)
    yield from (Reading(algorithm, scale) for scale in SCALES)
    yield Reading(algorithm, uncut=True)
    yield Reading(algorithm, eager=True)


def _fits(reading: Reading, history: History) -> bool:
    segmenter = Segmenter(reading, history)
    limit = _most_episodes(reading.algorithm, history.trace) // 2 + FEW_SPARE_STARTS
    starts = segmenter.search(limit, proved=False).starts
    return starts is not None and _constrained(segmenter, starts)
