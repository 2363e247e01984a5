"""Each check of a theorem, and each demonstration, meets a planted fault."""

from dataclasses import replace

import numpy as np
import pytest

from optimist_core.algorithms.span_bounded import SCAL, SCALPlus
from optimist_core.algorithms.ucrl import UCRL2
from optimist_core.environments import riverswim
from optimist_core.environments.seeded import lower_bound
from optimist_core.mdp import MDP
from optimist_core.solution import Diameters
from optimist_fast.bandits.leaders import MEAN_ALONE, Hoeffding
from optimist_fast.learners import ucb, ucb1, ucrl2
from optimist_fast.sets.radii import Radii
from optimist_fast.solvers.optimal import solve
from optimist_reference import bounds
from optimist_reference.learners import ucrl3
from optimist_verification import learners
from optimist_verification.claim import Effort, Refuted
from optimist_verification.claims import corrections, theorems
from optimist_verification.subjects import unscored_job

learners.discover()


def altered(module, name, change):
    right = getattr(module, name)
    return module, name, lambda *arguments: change(right(*arguments))


def shorter(found):
    return Diameters(0.3 * found.overall, 0.3 * found.local)


def never_sure(depends_on_time, reward_weight, *others):
    return Radii(depends_on_time, 1e9 * reward_weight, *others)


def one_state_favoured(solution):
    return replace(solution, bias=solution.bias + 1e-6 * (np.arange(len(solution.bias)) == 0))


FAULTS = [
    (theorems.optimistic_span, *altered(theorems, "diameters", shorter)),
    (learners.ucb.ucb_regret, ucb, "Hoeffding", lambda **_: MEAN_ALONE),
    (learners.ucb1.ucb1_regret, ucb1, "Hoeffding", lambda **_: Hoeffding(40.0, 1)),
    (learners.ucrl2.ucrl2_regret, ucrl2, "Radii", never_sure),
    (theorems.inequalities, *altered(theorems, "diameters", shorter)),
    (theorems.inequalities, *altered(theorems, "effective_support", lambda L: L * 1.5)),
    (
        theorems.inequalities,
        *altered(theorems, "diameters", lambda found: replace(found, local=2 * found.local)),
    ),
    (theorems.invariance, *altered(theorems, "solve", one_state_favoured)),
    (learners.ucrl3.sub_gaussian_sides, ucrl3, "g_underline", ucrl3.g),
    (learners.ucrl3.sub_gaussian_sides, ucrl3, "g", lambda p: p * (1 - p)),
    (learners.ucrl3.no_floor, learners.ucrl3, "DELTA", 0.5),
    (
        learners.ucb1.ucb1_constant,
        *altered(bounds, "ucb1_expected_regret", lambda bound: 0 * bound),
    ),
    (corrections.lower_bound_constant, *altered(bounds, "unavoidable_regret", lambda b: 4 * b)),
    (learners.ucrl2.sample_complexity, *altered(bounds, "ucrl2_steps", lambda steps: steps / 2)),
    (
        corrections.periodic_iterates,
        corrections,
        "MDP",
        lambda p, r: MDP(np.full((3, 2, 3), 1 / 3), r),
    ),
    (corrections.gain_by_state, corrections, "MDP", lambda p, r: MDP(np.full((3, 1, 3), 1 / 3), r)),
    (
        learners.colored_ucrl2.translations,
        learners.colored_ucrl2,
        "torus",
        lambda size: MDP([[[1]]], [[0]]),
    ),
    (learners.uccrl.uccrl_factor, learners.uccrl, "bandit", lambda means: MDP([[[1]]], [[0]])),
    (corrections.secretary_limit, corrections, "secretary_best_cutoff", lambda n: 1),
]


@pytest.mark.usefixtures("no_shrinking")
@pytest.mark.parametrize(
    ("claim", "owner", "name", "fault"), FAULTS, ids=lambda x: getattr(x, "name", "")
)
def test_a_planted_fault_refutes_the_claim(monkeypatch, claim, owner, name, fault):
    monkeypatch.setattr(owner, name, fault)
    with pytest.raises(Refuted):
        claim.check(Effort())


@pytest.mark.parametrize("kind", [SCAL, SCALPlus])
def test_too_small_a_span_bound_is_not_optimistic(kind):
    mdp = riverswim(4)
    last = list(theorems.covered_episodes(unscored_job(kind(span=0.2), mdp, 10**6, 0)))[-1]
    with pytest.raises(Refuted, match="below the optimal gain"):
        theorems.require_optimism(last, solve(mdp).gain[0])


def test_episodes_whose_sets_lost_the_truth_are_left_out():
    job = unscored_job(UCRL2(radii="laplace"), riverswim(3), 10**5, 0)
    plausible = len(list(theorems.covered_episodes(job)))
    job.mdp.rewards = 1 - job.mdp.rewards  # the outcomes, which are what is played, stay
    assert 0 < len(list(theorems.covered_episodes(job))) < plausible


def test_replanning_too_often_breaks_the_episode_bound():
    mdp, job = riverswim(4), unscored_job(UCRL2(), riverswim(4), 10**6, 0)
    (record,) = theorems.play(UCRL2(growth=0.25), mdp, [10**6], range(1), 0)
    with pytest.raises(Refuted, match="episodes"):
        theorems.share_of_episode_bound(job, record.episodes)


def test_a_learner_that_is_told_the_model_escapes_the_lower_bound():
    mdp = lower_bound(10, 10, 20, 2000)
    solution = solve(mdp)
    told = MDP(mdp.transitions, mdp.rewards, available=solution.gaps < 1e-9)
    records = theorems.play(UCRL2(), told, [2000], range(20), 0)
    regret = np.ravel([record.pseudo_regret for record in records])
    with pytest.raises(Refuted):
        theorems.require_regret_above(regret, 6.7, solution.bias_span)


def test_too_few_runs_show_nothing():
    theorems.require_rarely_above(np.zeros((135, 1)), np.ones(1), 0.05)
    with pytest.raises(Refuted):
        theorems.require_rarely_above(np.zeros((134, 1)), np.ones(1), 0.05)
    theorems.require_mean_below(np.zeros(10), 0.5)
    with pytest.raises(Refuted):
        theorems.require_mean_below(np.zeros(9), 0.5)


@pytest.mark.parametrize(
    ("level", "p", "swapped", "miss"),
    [
        (0.05 / 24, 0.9, False, 2.5e-4),
        (0.05 / 24, 0.99, False, 6.5e-6),
        (0.05 / 24, 0.99, True, 6.6e-2),
        (0.05 / 252, 0.95, False, 1.0e-5),
        (0.05 / 252, 0.95, True, 7.0e-3),
    ],
)
def test_the_miss_probabilities_of_the_sub_gaussian_set(level, p, swapped, miss):
    assert learners.ucrl3.sub_gaussian_miss(p, level, 10**4, swapped) == pytest.approx(
        miss, rel=0.04
    )
