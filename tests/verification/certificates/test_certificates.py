"""The checker accepts what is right, and names each planted fault."""

from dataclasses import replace

import numpy as np
import pytest
from flint import ctx, fmpq

from optimist_core.algorithms import ALGORITHMS
from optimist_core.algorithms.bandits import UCB
from optimist_core.algorithms.base import Optimistic
from optimist_core.algorithms.kl_ucrl import KLUCRL
from optimist_core.algorithms.posterior import PSRL
from optimist_core.algorithms.span_bounded import SCAL, UCCRL, SCALPlus
from optimist_core.algorithms.ucrl import UCRL2, UCRL3
from optimist_core.environments import riverswim
from optimist_core.environments.grids import torus
from optimist_core.environments.unit_interval import tilt
from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_core.rounding import upper_bound_text
from optimist_core.task import PlanningRules, Task
from optimist_fast.simulation.episodic_runs import RunFactory
from optimist_verification.certificates import (
    certified_episodes,
    certify_run,
    certify_snapshot,
    samples_of,
    sets,
)
from optimist_verification.certificates.numbers import BITS, rational
from optimist_verification.certificates.occupancy import optimistic_gain
from optimist_verification.certificates.plans import Checker
from optimist_verification.claim import Refuted
from optimist_verification.claims.certificates import LATEST, require_same_gain
from optimist_verification.differential.strategies import Snapshot
from optimist_verification.subjects import unscored_job, variants_of

VARIANTS = variants_of(Optimistic)
RIVER = riverswim(4)
MEANS = 0.1 + 0.7 * RIVER.rewards
SNAPSHOT = Snapshot(
    Task(RIVER.available, (0, 1), 0.05, 2 * LATEST),
    np.rint(10**6 * RIVER.transitions.toarray()).astype(np.int64).reshape(4, 2, 4),
    MEANS,
    MEANS * (1 - MEANS),
    LATEST,
)


def recheck(algorithm, episode, **changes):
    episode = episode._replace(**changes)
    checker = Checker(algorithm, SNAPSHOT.task)
    return checker.certify(samples_of(SNAPSHOT), episode.time, episode.models, episode.plan)


def with_sets(models, **fields):
    return replace(models, transitions=replace(models.transitions, **fields))


@pytest.mark.parametrize(
    ("laws", "values", "expected"),
    [
        (sets.KLBall({0: fmpq(1, 2), 1: fmpq(1, 2)}, fmpq(1, 10)), (0, 1), 0.712879),
        (sets.KLBall({0: fmpq(3, 5), 1: fmpq(2, 5)}, fmpq(1, 2)), (0, 1, 2), 1.080671),
        (sets.KLBall({0: fmpq(1)}, fmpq(1, 10**10)), (0, 1), -np.expm1(-1e-10)),
        (sets.KLBall({0: fmpq(1, 2), 1: fmpq(1, 2)}, fmpq(10**4)), (0, 1), 1),
        (sets.L1Ball({0: fmpq(1, 10), 1: fmpq(9, 10)}, fmpq(2, 5)), (0, 1, 2), 1.2),
        (
            sets.Box({1: fmpq(1, 5), 2: fmpq(1, 5)}, [fmpq(1, 100), fmpq(3, 5), fmpq(3, 5)]),
            (0, 1, 2),
            1.8,
        ),
    ],
)
def test_known_maxima(laws, values, expected):
    with ctx.workprec(BITS):
        low, high = laws.maximum(sets.Values([fmpq(value) for value in values]))
    assert 0 <= high - low < fmpq(1, 10**12)
    assert float(low) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("factor", [0.3, 3])
def test_a_poor_search_widens_a_kl_bracket_but_never_moves_it_off_the_maximum(monkeypatch, factor):
    ball, values = sets.KLBall({0: fmpq(1, 2), 1: fmpq(1, 2)}, fmpq(1, 10)), [fmpq(0), fmpq(1)]
    search = sets._near_minimiser
    monkeypatch.setattr(sets, "_near_minimiser", lambda *problem: factor * search(*problem))
    if factor < 1:
        with pytest.raises(Refuted, match="no witness"):
            ball.maximum(sets.Values(values))
    else:
        low, high = ball.maximum(sets.Values(values))
        assert float(low) < 0.7128 < 0.7129 < float(high)


@pytest.mark.parametrize("algorithm", VARIANTS, ids=str)
@pytest.mark.parametrize("change", [-1e-11, 1e-11])
def test_any_limit_moved_by_more_than_rounding_is_refuted(algorithm, change):
    episode = certify_snapshot(algorithm, SNAPSHOT)
    models = episode.models
    wrong = [replace(models, reward_radius=models.reward_radius + change)]
    for name, table in vars(models.transitions).items():
        inside = (table > 0) & (table < 1)
        wrong.append(with_sets(models, **{name: table + change * inside}))
    for faulty in wrong:
        with pytest.raises(Refuted, match=r"state \d, action \d"):
            recheck(algorithm, episode, models=faulty)


def test_a_radius_rounded_to_nearest_is_refuted():
    episode = certify_snapshot(UCRL2(), SNAPSHOT)
    with ctx.workprec(BITS):
        definition = Checker(UCRL2(), SNAPSHOT.task).definition
        exact = definition.sets(samples_of(SNAPSHOT)[0, 0], LATEST)[1].radius
        nearest = float(exact)
        just_below = nearest if nearest < exact else np.nextafter(nearest, 0)
    just_above = with_sets(episode.models, radius=np.full((4, 2), np.nextafter(just_below, 1)))
    recheck(UCRL2(), episode, models=just_above)
    with pytest.raises(Refuted, match="rounded up"):
        recheck(UCRL2(), episode, models=with_sets(just_above, radius=np.full((4, 2), just_below)))


@pytest.mark.parametrize("algorithm", VARIANTS, ids=str)
def test_wrong_values_and_a_wrong_action_are_refuted(algorithm):
    episode = certify_snapshot(algorithm, SNAPSHOT)
    plan = episode.plan
    with pytest.raises(Refuted, match="bracket"):
        recheck(algorithm, episode, plan=replace(plan, values=0.9 * plan.values))
    with pytest.raises(Refuted, match="fall short"):
        recheck(algorithm, episode, plan=replace(plan, policy=1 - plan.policy))
    with pytest.raises(Refuted, match="unavailable"):
        recheck(algorithm, episode, plan=replace(plan, policy=plan.policy + 2))


@pytest.mark.parametrize("algorithm", [SCAL(span=0.75), SCALPlus(span=0.75), UCCRL(span=0.75)])
@pytest.mark.parametrize(("factor", "fault"), [(0, "exceed"), (0.99, "exceed"), (1.01, "short")])
def test_a_wrong_mixture_is_refuted(algorithm, factor, fault):
    episode = certify_snapshot(algorithm, SNAPSHOT)
    plan = replace(episode.plan, mixing_chance=factor * episode.plan.mixing_chance)
    with pytest.raises(Refuted, match=fault):
        recheck(algorithm, episode, plan=plan)


def test_values_beyond_the_span_bound_are_refuted():
    with pytest.raises(Refuted, match="span"):
        recheck(SCAL(span=0.75), certify_snapshot(SCAL(span=0.76), SNAPSHOT))


def test_noss_needs_its_slack_and_plain_evi_is_given_none():
    job = unscored_job(UCRL3(), riverswim(), 10**5, 0)
    assert certify_run(job).episodes > 50
    run = RunFactory(job).start(0)
    run.job = replace(job, algorithm=UCRL3(planner="evi"))
    with pytest.raises(Refuted, match=r"episode at step \d+: the (bracket|policy)"):
        list(certified_episodes(run))


def noss_with_wrong_values(error, rules=SNAPSHOT.task.rules):
    """Certify values that put the increment of state 2 above the others by about `error`.

    State 0 has seen all three states, and the others have seen one. With 1e6 visits and values of
    span 0.8, κ is 0.0024 for the first and 0.0008 for the others.
    """
    counts = np.array([[[10**6 - 2, 1, 1]], [[10**6, 0, 0]], [[0, 10**6, 0]]])
    means = np.array([[0.1], [0.5], [0.5]])
    task = replace(SNAPSHOT.task, available=np.ones((3, 1), bool))
    snapshot = Snapshot(task, counts, means, 0 * means, LATEST)
    episode = certify_snapshot(UCRL3(planner="evi"), snapshot)
    plan = replace(episode.plan, values=episode.plan.values - [0, 0, error])
    checker = Checker(UCRL3(), replace(task, rules=rules))
    return checker.certify(samples_of(snapshot), LATEST, episode.models, plan)


def test_noss_is_allowed_each_pairs_own_kappa_and_the_shortfall_is_what_was_shown():
    assert float(noss_with_wrong_values(0.0007).shortfall) == pytest.approx(0.0007, abs=2e-5)
    with pytest.raises(Refuted, match="bracket"):
        noss_with_wrong_values(0.0009)


def test_a_planner_cannot_widen_its_own_allowance():
    with pytest.raises(Refuted, match="bracket"):
        noss_with_wrong_values(0.0009, PlanningRules(noss_guard=0.1))


def test_the_shortfall_bounds_what_linear_programs_find():
    job = unscored_job(UCRL3(), riverswim(), 10**4, 0)
    found, shortfalls = [], []
    for _, models, plan, certificate in certified_episodes(RunFactory(job).start(0)):
        best, played = (
            optimistic_gain(models.optimistic_rewards, models.transitions, actions)
            for actions in (job.mdp.available, np.eye(2, dtype=bool)[plan.policy])
        )
        shortfalls.append(float(certificate.shortfall))
        found.append(best - played)
    assert np.all(np.array(found) <= np.array(shortfalls) + 1e-6)
    assert max(found) > 1e-5, "a shortfall of 0 would pass"
    summary = certify_run(job)
    assert summary.shortfall == pytest.approx(max(shortfalls))
    assert summary.last_shortfall == pytest.approx(shortfalls[-1])


def test_the_shortfall_is_in_the_models_reward_units():
    laws, rewards = RIVER.transitions.toarray().reshape(4, 2, 4), RIVER.rewards
    small, large = (
        certify_run(unscored_job(UCRL2(), MDP(laws, k * rewards, reward_range=(0, k)), 3000, 0))
        for k in (1, 8)
    )
    assert large.shortfall == 8 * small.shortfall > 0


@pytest.mark.parametrize(("bound", "text"), [(0.2501, "0.26"), (0.25, "0.25"), (0.0, "0")])
def test_a_printed_bound_is_rounded_up(bound, text):
    assert upper_bound_text(bound) == text


def test_a_learner_that_miscounts_is_refuted():
    run = RunFactory(unscored_job(UCRL2(), riverswim(), 10**5, 0)).start(0)
    episodes = certified_episodes(run)
    while next(episodes).time < 1000:
        pass
    run.learned[run.learned.argmax()] -= 1
    with pytest.raises(Refuted):
        list(episodes)


@pytest.mark.parametrize("algorithm", [UCRL2(), UCRL3(planner="evi"), KLUCRL(), SCALPlus(span=9)])
@pytest.mark.parametrize("shift", [-1e-4, 1e-4])
def test_the_occupancy_program_rejects_a_shifted_bracket(algorithm, shift):
    episode = certify_snapshot(algorithm, SNAPSHOT)
    require_same_gain(algorithm, SNAPSHOT.task, episode)
    gain = [end + rational(shift) for end in episode.certificate.gain]
    shifted = episode._replace(certificate=episode.certificate._replace(gain=gain))
    with pytest.raises(Refuted, match="outside the bracket"):
        require_same_gain(algorithm, SNAPSHOT.task, shifted)


@pytest.mark.parametrize("algorithm", VARIANTS, ids=str)
@pytest.mark.parametrize("known_rewards", [False, True])
def test_odd_units_and_an_unavailable_action(algorithm, known_rewards):
    laws = [[[0.7, 0.3], [0, 0]], [[0.1, 0.9], [1, 0]]]
    rewards = [[[-3, 0.1], [0, 0]], [[7, 1 / 3], [2, 0]]]
    mdp = MDP(laws, rewards, available=[[True, False], [True, True]])
    job = unscored_job(algorithm.model_copy(update={"known_rewards": known_rewards}), mdp, 10**5, 0)
    summary = certify_run(job, 3)
    assert summary.record.reward == RunFactory(job).start(3).finish().reward
    assert summary.episodes > 10
    assert 0 <= summary.last_bracket <= summary.widest_bracket


def test_pooled_samples_are_translated():
    job = unscored_job(ALGORITHMS["colored-ucrl2"](), torus(3), 10**5, 0)
    assert len(np.unique(job.task.colouring.colours)) < job.mdp.available.size
    assert certify_run(job).episodes > 10


def test_a_continuous_model():
    job = replace(unscored_job(UCCRL(span=1), tilt().frame(4), 10**5, 0), continuum=tilt())
    assert certify_run(job).episodes > 10


@pytest.mark.parametrize(
    ("algorithm", "states", "rule"),
    [(PSRL(), 3, "got psrl"), (UCB(), 1, "got ucb"), (UCRL2(), 3000, "got 18,000,000")],
)
def test_what_is_not_covered_is_refused(algorithm, states, rule):
    mdp = riverswim(states) if states > 1 else MDP([[[1], [1]]], [[0, 1]])
    with pytest.raises(InputError, match=rule):
        certify_run(unscored_job(algorithm, mdp, 10, 0))
