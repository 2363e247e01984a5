"""Play one run again, pausing whenever it has planned an episode."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from optimist.cases import Case
from optimist.custom.runs import own_run
from optimist.custom.shown_sets import shown_sets
from optimist.custom.statistics import Statistics
from optimist.inspection.beliefs import Beliefs, BuiltIn, of_own_learner
from optimist.parts.planning import recording_calls
from optimist_core.arrays import Integers
from optimist_core.errors import InputError
from optimist_fast.simulation import episodic_runs
from optimist_fast.simulation.simulator import LAST_STEP, STATE, WEIGHTED, SimulatorState


class Ending(NamedTuple):
    rule: str
    state: int | None = None
    action: int | None = None


class Episode(NamedTuple):
    start: int
    """Its first step, counted from 1."""
    state: int
    beliefs: Beliefs
    before: Integers
    """How often each of the model's outcomes had come when it started."""
    after: Integers
    ending: Ending


class _Paused(NamedTuple):
    """A run of any engine will do, if it has `episodes()` and a `simulator`."""

    run: Any
    beliefs: Callable[[], Beliefs]
    leader: Integers
    """Of each pair: the pair whose budget it uses."""


@contextlib.contextmanager
def replay(case: Case, index: int) -> Iterator[Iterator[Episode]]:
    """The episodes of one run, each as soon as it has ended."""
    job, algorithm = case.job, case.job.algorithm
    if case.settings.engine == "reference":
        raise InputError("episodes are replayed by the fast engine, which plays the same runs")
    if job.continuum is not None:
        raise InputError("episodes are compared with the true model, which should be finite")
    if algorithm.plain_python:
        with _own(case, index) as paused:
            yield _episodes(case, paused)
    elif algorithm.episodic:
        run = episodic_runs.RunFactory(job).start(index)
        beliefs = BuiltIn(run.learner, job.mdp, algorithm.has_sets)
        yield _episodes(case, _Paused(run, beliefs, run.learner.statistics.leader.astype(int)))
    else:
        raise _no_episodes(case)


@contextlib.contextmanager
def _own(case: Case, index: int) -> Iterator[_Paused]:
    mdp = case.job.mdp
    with own_run(case.job, index, case.settings.engine) as own, recording_calls() as calls:
        if (planner := own.planner) is None:
            raise _no_episodes(case)

        shows_sets = callable(getattr(own.learner, "confidence_sets", None))

        def beliefs() -> Beliefs:
            made, calls[:] = calls[:], []
            statistics = Statistics(mdp, own.run.simulator.counts)
            shown = shown_sets(own, case.job, planner.statistics) if shows_sets else None
            return of_own_learner(own.run.episode.policy, made, shown, mdp, statistics.reward_mean)

        yield _Paused(own.run, beliefs, np.arange(mdp.available.size))


def _no_episodes(case: Case) -> InputError:
    return InputError(
        f"{case.label} chooses an action at each step and plans no episodes, so there are none to "
        "show; `optimist run --trace FILE` lists its steps"
    )


def _episodes(case: Case, paused: _Paused) -> Iterator[Episode]:
    simulator = paused.run.simulator
    starts = paused.run.episodes()
    start = next(starts)
    while start is not None:
        at_start, beliefs = _copy(simulator), paused.beliefs()
        following = next(starts, None)
        ending = Ending("horizon")
        if following is not None:
            plays = case.job.mdp.visits(simulator.counts - at_start.counts)
            state = int(simulator.position[STATE])
            ending = _ending(at_start, paused.leader, beliefs, plays, state, following - 1)
        state = int(at_start.position[STATE])
        yield Episode(start, state, beliefs, at_start.counts, simulator.counts.copy(), ending)
        start = following


def _copy(simulator: SimulatorState) -> SimulatorState:
    changing = ("position", "budget", "weight", "limits", "counts")
    return simulator._replace(**{name: getattr(simulator, name).copy() for name in changing})


def _ending(
    at_start: SimulatorState,
    leader: Integers,
    beliefs: Beliefs,
    plays: Integers,
    state: int,
    steps: int,
) -> Ending:
    """Which limit was reached, for an episode that stopped in `state` after `steps` in all."""
    for pair in np.flatnonzero(plays.ravel() > at_start.budget[leader]):  # a dynamic episode
        return Ending("budget", *divmod(int(pair), plays.shape[1]))
    if steps == at_start.limits[LAST_STEP]:
        return Ending("length")
    choice, leaders = beliefs.policy[state], leader.reshape(plays.shape)
    for action in np.flatnonzero(choice) if choice.ndim else [choice]:
        budgeted = leaders[state, action]
        if plays[leaders == budgeted].sum() >= at_start.budget[budgeted]:
            return Ending("budget", state, int(action))
    assert at_start.limits[WEIGHTED]
    heaviest = int((plays * at_start.weight[leaders]).argmax())
    return Ending("sum", *divmod(heaviest, plays.shape[1]))
