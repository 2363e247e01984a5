"""Faults that both twins share, or that only a long run meets, refute a claim."""

from dataclasses import replace
from types import FunctionType

import numpy as np
import pytest

import optimist
from optimist_core.algorithms.bandits import Bandit
from optimist_core.algorithms.base import Episodic
from optimist_core.job import Job
from optimist_fast.compiling import entry
from optimist_fast.simulation import bandit_runs, episodic_runs, pace, simulator
from optimist_fast.simulation.sampling import NO_BYTES
from optimist_reference import bounds
from optimist_reference.loop import EpisodicLearner
from optimist_verification.claim import Effort, Refuted
from optimist_verification.claims import (
    agreement,
    long_runs,
    stated_rules,
    theorems,
)
from optimist_verification.coverage.claims import require_stated_sets
from optimist_verification.differential import bookkeeping
from optimist_verification.learners import ucb, ucrl_mix
from optimist_verification.replay import log_run
from optimist_verification.subjects import unscored_job

pytestmark = pytest.mark.usefixtures("no_shrinking")
compiled_play, compiled_turns = entry(simulator.play), entry(bandit_runs.take_turns)


def stream_of(change, right=Job._stream):
    def stream(job, run, role):
        seed, run, role = change(job.seed, run, role)
        return right(replace(job, seed=seed), run, role)

    return stream


def doubled(function):
    return lambda *arguments: 2 * function(*arguments)


FAULTS = {
    "index modulo 256": (
        stated_rules.streams,
        Job,
        "_stream",
        stream_of(lambda s, i, r: (s, i % 256, r)),
    ),
    "index in 16 bits": (
        stated_rules.streams,
        Job,
        "_stream",
        stream_of(lambda s, i, r: (s, i % 2**16, r)),
    ),
    "seed as a float": (
        stated_rules.streams,
        Job,
        "_stream",
        stream_of(lambda s, i, r: (int(float(s)), i, r)),
    ),
    "one stream": (stated_rules.streams, Job, "learner_stream", Job.model_stream),
    "tripling": (agreement.replays, Episodic, "growth", property(lambda _: 2)),
    "tripling in a long run": (long_runs.steps, Episodic, "growth", property(lambda _: 2)),
    "short episodes": (theorems.episode_count, Episodic, "growth", property(lambda _: 0.25)),
    "episodic ties": (stated_rules.constants, Episodic, "tie_tolerance", 2e-9),
    "bandit ties": (stated_rules.constants, Bandit, "tie_tolerance", 2e-12),
    "late damping": (
        stated_rules.constants,
        optimist.UCRL2B,
        "planning_rules",
        lambda self, usual: usual,
    ),
    "precision": (stated_rules.constants, EpisodicLearner, "precision", lambda self, time: 1.0),
    "a loose bound": (
        ucb.ucb_regret,
        bounds,
        "ucb_pseudo_regret",
        doubled(bounds.ucb_pseudo_regret),
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_in_what_the_twins_share_is_found(monkeypatch, name):
    claim, owner, attribute, fault = FAULTS[name]
    monkeypatch.setattr(owner, attribute, fault, raising=attribute != "growth")
    with pytest.raises(Refuted):
        claim.check(Effort())


@pytest.mark.parametrize(("change", "message"), [("i % 256", "differ"), ("i + 1", "run 0")])
def test_a_wrong_index_behind_the_public_interface_is_found(monkeypatch, change, message):
    fault = (
        "from optimist_core.job import Job\n"
        f"Job._stream = lambda job, i, role, right=Job._stream: right(job, {change}, role)\n"
    )
    monkeypatch.setattr(stated_rules, "USERS_PROGRAM", fault + stated_rules.USERS_PROGRAM)
    with pytest.raises(Refuted, match=message):
        stated_rules.public_streams.check(Effort())


@pytest.mark.parametrize("growth", [0.9, 1.1])
def test_episodes_a_tenth_too_short_or_too_long_are_found(monkeypatch, growth):
    monkeypatch.setattr(Episodic, "growth", property(lambda _: growth), raising=False)
    log = log_run(unscored_job(optimist.UCRL2(), optimist.riverswim(3), 1000, seed=0))
    with pytest.raises(Refuted, match="to spare" if growth < 1 else "to a count of"):
        bookkeeping.require_stated_episodes(log.job, log.outcomes, list(log.episodes))


def test_the_long_runs_are_long_enough_to_meet_the_looks():
    assert max(pace.STEPS_BETWEEN_LOOKS, bandit_runs.WORK_BETWEEN_LOOKS) <= long_runs.LOOK


def back_to_the_start(state):
    state.position[simulator.STATE] = 0


def bytes_dropped(state):
    state.position[simulator.UNUSED_BYTES] = NO_BYTES


def budgets_renewed(state):
    state.budget[:] += 1000


@pytest.mark.parametrize(
    ("fault", "claim", "message"),
    [
        (back_to_the_start, long_runs.steps, "starts in another state"),
        (back_to_the_start, long_runs.pauses, "entries less exits"),
        (bytes_dropped, long_runs.steps, "another outcome"),
        (bytes_dropped, long_runs.pauses, "plays differently"),
        (budgets_renewed, long_runs.steps, "to a count of"),
        (budgets_renewed, long_runs.pauses, "plays differently"),
    ],
)
def test_a_fault_at_the_episodic_look_is_found(monkeypatch, fault, claim, message):
    """The outer loop runs as Python, around compiled steps."""

    def play(outcome_table, state, *others):
        before = state.position[simulator.STEPS]
        finished = compiled_play(outcome_table, state, *others)
        if state.position[simulator.STEPS] - before == long_runs.LOOK:
            fault(state)
        return finished

    monkeypatch.setattr(
        long_runs, "variants_of", lambda kind: [optimist.UCRL2()] * (kind is Episodic)
    )
    monkeypatch.setattr(episodic_runs, "advance", advancing_by(play))
    with pytest.raises(Refuted, match=message):
        claim.check(Effort())


@pytest.mark.parametrize(
    ("slot", "value", "steps"),
    [(bandit_runs.UNUSED_BYTES, NO_BYTES, 2**14), (bandit_runs.ARM, 0, 1)],
)
def test_a_fault_at_a_bandit_pause_is_found(monkeypatch, slot, value, steps):
    """The fault comes after each stretch of at least so many steps."""

    def take_turns(rule, arms, outcome_table, columns, history, *others):
        before = history.position[bandit_runs.STEPS]
        compiled_turns(rule, arms, outcome_table, columns, history, *others)
        if history.position[bandit_runs.STEPS] - before >= steps:
            history.position[slot] = value

    monkeypatch.setattr(
        long_runs, "variants_of", lambda kind: [optimist.Elimination()] * (kind is Bandit)
    )
    monkeypatch.setattr(bandit_runs, "play", in_python(bandit_runs.play, take_turns=take_turns))
    with pytest.raises(Refuted, match="plays differently"):
        long_runs.pauses.check(Effort())


def test_a_continuous_state_that_is_lost_at_the_look_is_found(monkeypatch):
    def play(outcome_table, state, *others):
        before = state.position[simulator.STEPS]
        finished = compiled_play(outcome_table, state, *others)
        if state.position[simulator.STEPS] - before == long_runs.LOOK:
            state.dynamics.x[0] = 0
        return finished

    job = long_runs.drifting_job(2**23, seed=0)
    long_runs.require_same_when_paused(job, 100_003)
    monkeypatch.setattr(episodic_runs, "advance", advancing_by(play))
    with pytest.raises(Refuted, match="plays differently"):
        long_runs.require_same_when_paused(job, 100_003)


def advancing_by(play):
    def proceed(stepping, outcome_table, state, mixing, _, model_rng, learner_rng, checkpoint):
        until = min(checkpoint, state.position[simulator.STEPS] + stepping.most_steps)
        return play(outcome_table, state, mixing, model_rng, learner_rng, until)

    return in_python(episodic_runs.advance, proceed=proceed)


def in_python(compiled, **replaced):
    source = compiled.__wrapped__
    return FunctionType(source.__code__, source.__globals__ | replaced)


@pytest.mark.parametrize(
    ("field", "dtype"),
    [("counts", np.int32), ("budget", np.int32), ("position", np.int32), ("counts", np.uint32)],
)
def test_a_narrow_counter_is_found(monkeypatch, field, dtype):
    def start_simulator(*arguments):
        state = simulator.start_simulator(*arguments)
        return state._replace(**{field: getattr(state, field).astype(dtype)})

    monkeypatch.setattr(
        long_runs, "variants_of", lambda kind: [optimist.UCRL2()] * (kind is Episodic)
    )
    monkeypatch.setattr(episodic_runs, "start_simulator", start_simulator)
    monkeypatch.setattr(episodic_runs, "advance", in_python(episodic_runs.advance))
    with pytest.raises(Refuted), np.errstate(over="ignore"):
        long_runs.large_counts.check(Effort())


def test_the_measured_shares_of_ucrl_mix_are_the_stated_ones():
    stakes = 8 / 3 * (1 / 4 - 1 / 28)
    assert ucrl_mix.measured_shares(0.05) == pytest.approx((1 / 3 + stakes, 1), rel=1e-5)


@pytest.mark.parametrize("part", ["stakes", "law"])
def test_shares_of_ucrl_mix_that_are_too_large_are_found(monkeypatch, part):
    def fitted(algorithm, snapshot, right=ucrl_mix.fitted_models):
        models = right(algorithm, snapshot)
        larger = right(algorithm, replace(snapshot, task=replace(snapshot.task, delta=0.06)))
        rewards, laws = (larger, models) if part == "stakes" else (models, larger)
        return replace(rewards, transitions=laws.transitions)

    monkeypatch.setattr(ucrl_mix, "fitted_models", fitted)
    with pytest.raises(
        Refuted, match=r"reward add up to 1\.086" if part == "stakes" else r"law add up to 1\.171"
    ):
        require_stated_sets(0.05)
