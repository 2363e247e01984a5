"""The verdict on a trace of an episodic learner, its power, and what else the trace fits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from optimist_core.algorithms.base import Algorithm, Optimistic
from optimist_verification.audit.findings import Report
from optimist_verification.audit.traces.episode_search import Division, EpisodeSearch, Progress
from optimist_verification.audit.traces.history import History
from optimist_verification.audit.traces.power import SCALES, UNCONSTRAINED, describe_power
from optimist_verification.audit.traces.reconstruction import Form
from optimist_verification.audit.traces.steps import Trace
from optimist_verification.learners import evidence_for
from optimist_verification.subjects import variants_of

SPARE_STARTS = 20_000
"""First steps that a search may try, beyond the greatest possible number of episodes."""
FEW_SPARE_STARTS = 500
"""For a search that is likely to be in vain."""
EPISODES_FOR_POWER = 300
MANY_VISITS = 10**6


def audit_episodic(algorithm: Algorithm, trace: Trace, explain: bool, progress: Progress) -> Report:
    """With `explain`, measure the power of a trace that passes, or find what else it fits."""
    history, subject = History(trace), str(algorithm)
    search = EpisodeSearch(Form(algorithm), history)
    bounds_span = algorithm.span_bound is not None
    spare = FEW_SPARE_STARTS if bounds_span else SPARE_STARTS
    limit = _most_episodes(algorithm, trace) + spare
    division = search.run(limit, proved=False, progress=progress)
    if division.starts is not None:
        return _passed(search, division.starts, explain)
    if search.presumed and (division.finding or bounds_span):
        division = search.run(limit, proved=True, progress=progress)
    if division.finding is None:
        return Report(subject, would_settle=[_doubt(division, limit)])
    others = _alternatives(algorithm) if explain else ()
    fits = [str(other) for other in others if _fits(other, history)]
    if trace.starts is not None:
        return Report(subject, [division.finding], fits=fits)
    searched = (
        f"every division into episodes fails at that step or before it ({division.tried:,} starts "
        "of episodes were tried), and one explains all earlier steps"
    )
    return Report(subject, [division.finding], [searched], fits=fits)


def _passed(search: EpisodeSearch, starts: list[int], explain: bool) -> Report:
    form, trace = search.form, search.trace
    source = "as given" if trace.starts is not None else "as rebuilt"
    checked = (
        f"{len(trace):,} steps in {len(starts):,} episodes ({source}): each episode ends by the "
        "rule, and no test refutes its actions at the planner's precision"
    )
    if not _constrained(search, starts):
        return Report(str(form), checked=[checked], would_settle=[UNCONSTRAINED])
    if not explain:
        return Report(str(form), checked=[checked])
    scaled = (EpisodeSearch(replace(form, scale=scale), search.history) for scale in SCALES)
    ruled_out = [other.form.scale for other in scaled if _refuted(other, starts)]
    return Report(str(form), checked=[checked, describe_power(ruled_out)], rules_out=ruled_out)


def _late_episodes(search: EpisodeSearch, starts: list[int]) -> list[tuple[int, int]]:
    ends = [*starts[1:], len(search.trace)]
    return list(zip(starts, ends, strict=True))[::-1][:EPISODES_FOR_POWER]


def _constrained(search: EpisodeSearch, starts: list[int]) -> bool:
    """Whether other actions, in the states that some episode visited, would have been refuted."""
    available = search.trace.task.available
    for start, end in _late_episodes(search, starts):
        played = (search.first_plays(start) < end).reshape(available.shape)
        anything = (available & played.any(axis=1, keepdims=True)).ravel()
        if search.refute(search.reconstruction.problem_at(start), anything):
            return True
    return False


def _refuted(search: EpisodeSearch, starts: list[int]) -> bool:
    return any(
        search.refute(search.reconstruction.problem_at(start), search.first_plays(start) < end)
        for start, end in _late_episodes(search, starts)
    )


def _doubt(division: Division, limit: int) -> str:
    if division.starts is None:
        return (
            f"no division into episodes was found past step {division.reached + 1:,}, but the "
            f"search stopped after trying {limit:,} starts. An episode column would settle it"
        )
    return (
        "some actions fall short of the best, but only where the planner's span bound or its "
        "support selection may account for that. A run with a larger span or with plain EVI, or "
        "a live audit with the sets exposed, would settle it"
    )


def _most_episodes(algorithm: Algorithm, trace: Trace) -> int:
    """An episode multiplies some count by at least 1 + growth/2."""
    plays = np.bincount(trace.pair)
    growth = evidence_for(algorithm).budget(MANY_VISITS) / MANY_VISITS
    rises = 1 + np.log(plays[plays > 0]) / np.log1p(growth / 2)
    return 2 + int(rises.sum())


def _alternatives(algorithm: Algorithm) -> Iterator[Form]:
    """Other variants that need no further input, and then departures from this one."""
    if not algorithm.pools_samples:
        told = algorithm.model_dump(include={"known_rewards"})
        for variant in variants_of(Optimistic):
            other = variant.model_copy(update=told)
            needs_more = variant.needs_model or variant.span_bound is not None
            if not needs_more and str(other) != str(algorithm):
                yield Form(other)
    yield from (Form(algorithm, scale) for scale in SCALES)
    yield Form(algorithm, uncut=True)
    yield Form(algorithm, eager=True)


def _fits(form: Form, history: History) -> bool:
    search = EpisodeSearch(form, history)
    limit = _most_episodes(form.algorithm, history.trace) // 2 + FEW_SPARE_STARTS
    starts = search.run(limit, proved=False).starts
    return starts is not None and _constrained(search, starts)
