"""The verdict on a trace of an episodic learner: is there a division into episodes that fits?

An episode ends when the action drawn has used up its budget. That action is not played, so a
learner that redraws ties may end an episode at any step whose state has such an action, and must
end it before it plays one. What it knows at a step does not depend on earlier episodes, so the
search is over first steps.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from optimist_core.algorithms.base import Algorithm, Optimistic
from optimist_core.arrays import Flags, Integers
from optimist_verification.audit.findings import SCALES, Finding, Report, passed
from optimist_verification.audit.refutation import PlanningProblem
from optimist_verification.audit.traces.reconstruction import Form, History, Reconstruction
from optimist_verification.audit.traces.steps import Trace
from optimist_verification.learners import evidence_for
from optimist_verification.subjects import variants_of

Progress = Callable[[int], object]
"""Called with the number of steps that some division explains."""
Episode = tuple[PlanningProblem, Flags]
"""What had to be solved, and the pairs that were played."""

SPARE_STARTS = 20_000
"""First steps that a search may try, beyond the greatest possible number of episodes."""
FEW_SPARE_STARTS = 500
"""For a search that is likely to be in vain."""
EPISODES_FOR_POWER = 300
MANY_VISITS = 10**6


class Division(NamedTuple):
    """Either `starts` explain the trace, or `finding` refutes it, or the search gave up."""

    starts: list[int] | None = None
    finding: Finding | None = None
    reached: int = 0
    tried: int = 0


class EpisodeSearch:
    """Looks for episodes under which one form of an algorithm could have played a trace."""

    def __init__(self, form: Form, history: History) -> None:
        self.form, self.history, self.trace = form, history, history.trace
        self.reconstruction = Reconstruction(form, history)
        self.presumed = False
        """Whether some refutation has presumed a span."""

    def run(self, limit: int, proved: bool, progress: Progress = int) -> Division:
        """Depth first, through at most `limit` first steps.

        Unless `proved`, a refutation counts even if it presumes a span that has not been shown.
        """
        before = np.full(len(self.trace) + 1, -1)
        waiting, furthest, reached = [(0, 0)], None, 0
        for tried in range(limit):
            while waiting and before[waiting[-1][0]] >= 0:
                waiting.pop()
            if not waiting:
                return Division(finding=furthest, tried=tried)
            start, previous = waiting.pop()
            before[start], reached = previous, max(reached, start)
            progress(reached)
            if start == len(self.trace):
                starts = [previous]
                while starts[-1] > 0:
                    starts.append(int(before[starts[-1]]))
                return Division(starts=starts[::-1], tried=tried)
            ends, finding = self._episode(start, proved)
            if finding and (furthest is None or (finding.step or 0) > (furthest.step or 0)):
                furthest = finding
            waiting += [(end, start) for end in ends[before[ends] < 0][::-1].tolist()]
        return Division(reached=reached)

    def first_plays(self, start: int) -> Integers:
        """The first step from `start` at which each pair is played."""
        return self.history.plays.step_of(self.history.plays.before(start))

    def refute(self, problem: PlanningProblem, played: Flags, proved: bool = True) -> str | None:
        reason = problem.refute(played, self.trace.state_labels)
        self.presumed |= reason is not None and problem.presumed_span < np.inf
        return reason if reason and (not proved or problem.span_is_bounded) else None

    def _episode(self, start: int, proved: bool) -> tuple[Integers, Finding | None]:
        """Where an episode from `start` may end, likeliest first, and why it can go no further."""
        first_plays = self.first_plays(start)
        ends, finding = self._ends(start, first_plays)
        last = int(ends.max()) if finding is None else (finding.step or 0) - 1
        if impossible := self._impossible_action(start, last, first_plays, proved):
            return ends[ends < (impossible.step or 0)], impossible
        return ends, finding

    def _ends(self, start: int, first_plays: Integers) -> tuple[Integers, Finding | None]:
        trace, history, steps = self.trace, self.history, len(self.trace)
        visits = history.pooled.before(start)
        budget = self.reconstruction.evidence.budget(visits)
        spent = history.pooled.step_of(visits + budget - 1)[history.leader]
        spent[~trace.task.available.ravel()] = steps
        last = int(history.pooled.step_of(visits + budget).min())
        if self.form.eager:
            ends = np.array([min(steps, spent.min() + 1)])
        else:
            ends = self._likeliest_first(spent, first_plays, last)
        if trace.starts is None:
            return ends, None
        following = np.searchsorted(trace.starts, start, side="right")
        told = int(trace.starts[following]) if following < len(trace.starts) else steps
        if told in ends:
            return np.array([told]), None
        return ends[:0], self._wrong_end(start, told, int(ends.max()), budget)

    def _likeliest_first(self, spent: Integers, first_plays: Integers, last: int) -> Integers:
        """The latest end of a policy that is fixed, then the earlier ends, then the later ones."""
        shape, window = self.trace.task.available.shape, np.arange(spent.min() + 1, last)
        ends = window[spent.reshape(shape).min(axis=1)[self.trace.state[window]] < window]
        due = np.maximum(spent, first_plays).reshape(shape).min(axis=1)
        certain = np.append(due[self.trace.state[ends]] < ends, True).argmax()
        ends = np.append(ends, last)
        return np.concatenate([ends[certain::-1], ends[certain + 1 :]])

    def _wrong_end(self, start: int, told: int, last: int, budget: Integers) -> Finding:
        trace, episode = self.trace, f"the episode that starts at step {start + 1:,}"
        if told > last:
            plays = budget[self.history.leader[trace.pair[last]]]
            again = f"step {last + 1:,} plays {trace.name(trace.pair[last])} again"
            message = f"{again}, but {episode} has used up the budget of {plays:,} for it"
            return Finding("episode too long", message, last + 1)
        message = (
            f"a new episode starts at step {told + 1:,}, but in {episode} no action of state "
            f"{trace.state_labels[trace.state[told]]!r} has used up its budget"
        )
        return Finding("episode too short", message, told + 1)

    def _impossible_action(
        self, start: int, end: int, first_plays: Integers, proved: bool
    ) -> Finding | None:
        """Bisect for the first step before `end` at which the actions so far are refuted."""
        problem = self.reconstruction.problem_at(start)
        reason = self.refute(problem, first_plays < end, proved)
        if reason is None:
            return None
        steps = np.sort(first_plays[first_plays < end])
        fine = np.searchsorted(steps, first_plays[~problem.irrefutable].min()) - 1
        refuted = len(steps) - 1
        while refuted - fine > 1:
            middle = (fine + refuted) // 2
            if earlier := self.refute(problem, first_plays <= steps[middle], proved):
                refuted, reason = middle, earlier
            else:
                fine = middle
        step = int(steps[refuted])
        message = (
            f"step {step + 1:,} plays {self.trace.name(self.trace.pair[step])}. No plan made at "
            f"step {start + 1:,} allows that and the episode's earlier actions: {reason}"
        )
        return Finding("impossible action", message, step + 1)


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
    searched = (
        f"every division into episodes fails at that step or before it ({division.tried:,} starts "
        "of episodes were tried), and one explains all earlier steps"
    )
    checked = [searched] if trace.starts is None else []
    return Report(subject, [division.finding], checked, fits=fits)


def _passed(search: EpisodeSearch, starts: list[int], explain: bool) -> Report:
    form, trace = search.form, search.trace
    source = "as given" if trace.starts is not None else "as rebuilt"
    checked = (
        f"{len(trace):,} steps in {len(starts):,} episodes ({source}): each episode ends by the "
        "rule, and no test refutes its actions at the planner's precision"
    )

    def refuted(scale: float) -> bool:
        other = EpisodeSearch(replace(form, scale=scale), search.history)
        return any(other.refute(*episode) for episode in _late_episodes(other, starts))

    return passed(str(form), checked, _constrained(search, starts), explain, refuted)


def _late_episodes(search: EpisodeSearch, starts: list[int]) -> Iterator[Episode]:
    for start, end in [*pairwise([*starts, len(search.trace)])][::-1][:EPISODES_FOR_POWER]:
        yield search.reconstruction.problem_at(start), search.first_plays(start) < end


def _constrained(search: EpisodeSearch, starts: list[int]) -> bool:
    """Whether other actions, in the states that some episode visited, would have been refuted."""
    available = search.trace.task.available
    for problem, played in _late_episodes(search, starts):
        visited = played.reshape(available.shape).any(axis=1, keepdims=True)
        if search.refute(problem, (available & visited).ravel()):
            return True
    return False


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
