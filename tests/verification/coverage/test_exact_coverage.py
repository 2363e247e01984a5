"""Coverage alone has little power, so the probabilities themselves are pinned here."""

import itertools
import math

import numpy as np
import pytest

from optimist_core.algorithms.bandits import KLUCB, UCB, UCB1, Elimination
from optimist_core.algorithms.base import Optimistic
from optimist_core.algorithms.posterior import PSRL
from optimist_core.algorithms.ucrl import UCRL2, UCRL3
from optimist_core.environments import riverswim
from optimist_fast.bandits.leaders import Hoeffding
from optimist_fast.learners import elimination, kl_ucrl, scal, scal_plus, ucb, ucrl2, ucrl2b, ucrl3
from optimist_reference.learners.ucrl2 import laplace
from optimist_verification.claim import Effort, Refuted
from optimist_verification.coverage import claims
from optimist_verification.coverage import exact as misses
from optimist_verification.coverage.claims import sets_to_check, union_bound
from optimist_verification.coverage.exact import Probe, bandit_miss, bandit_task, ever_outside
from optimist_verification.learners import elimination as elimination_evidence
from optimist_verification.subjects import variants_of

P, DELTA, SAMPLES = 0.3, 0.9, 3000
SETS = {(str(algorithm), part): algorithm for algorithm, part in sets_to_check()}
PINNED = {
    ("colored-ucrl2:colouring=coarsest,epsilon=0.01", "reward"): 9.43174e-20,
    ("kl-ucrl", "reward"): 3.86046e-02,
    ("kl-ucrl", "transition"): 5.10233e-06,
    ("scal:span=0.75", "reward"): 1.75176e-60,
    ("scal:span=0.75", "transition"): 1.75176e-60,
    ("scal-plus:span=1e-09", "reward"): 3.93575e-07,
    ("uccrl:span=0.75", "reward"): 4.17352e-19,
    ("ucrl2", "reward"): 4.17352e-19,
    ("ucrl2", "transition"): 2.38603e-37,
    ("ucrl2:radii=tutorial", "reward"): 7.18527e-16,
    ("ucrl2:radii=tutorial", "transition"): 5.09508e-31,
    ("ucrl2:radii=laplace", "reward"): 3.28004e-02,
    ("ucrl2:radii=laplace", "transition"): 3.28004e-02,
    ("ucrl2b", "reward"): 1.11123e-17,
    ("ucrl2b", "transition"): 1.11123e-17,
    ("ucrl3", "reward"): 1.28163e-02,
    ("ucrl3", "transition"): 8.82257e-03,
}


def pinned(value):
    return pytest.approx(value, rel=1e-5, abs=0)


@pytest.mark.parametrize("p", [0, 0.2, 0.5, 1])
def test_the_sum_over_paths_equals_an_enumeration(p):
    n = np.arange(1, 11)
    least, most = n * p - 0.8 * np.sqrt(n), np.where(n == 7, 4, n * p + 0.9 * np.sqrt(n))
    paths = np.array(list(itertools.product((0, 1), repeat=10))).cumsum(axis=1)
    chance = p ** paths[:, -1] * (1 - p) ** (10 - paths[:, -1])
    missed = np.any((paths < least) | (paths > most), axis=1)
    assert ever_outside(p, least, most) == pytest.approx(chance[missed].sum(), abs=1e-15)


@pytest.mark.parametrize("key", PINNED, ids=str)
def test_pinned_probabilities(key):
    assert Probe(SETS[key], 2, DELTA, SAMPLES).bernoulli_miss(key[1], P) == pinned(PINNED[key])


@pytest.mark.parametrize(
    ("algorithm", "miss"),
    [
        (UCB(), 5.88509e-15),
        (UCB1(), 1.31553e-14),
        (KLUCB(), 2.01712e-3),
        (Elimination(), 9.12013e-4),
    ],
)
def test_pinned_probabilities_of_bandit_rules(algorithm, miss):
    assert bandit_miss(algorithm, bandit_task(2, DELTA, SAMPLES), P, SAMPLES) == pinned(miss)


@pytest.mark.parametrize("factor", [0.99, 1, 1.01])
def test_a_pin_follows_from_the_reference_and_notices_one_percent(factor):
    n = np.arange(1, SAMPLES + 1)
    radius = factor * np.array([laplace(size, 1, 2, 1, DELTA)[0] for size in n])
    miss = ever_outside(P, n * (P - radius), n * (P + radius))
    assert (miss == pinned(PINNED["ucrl2:radii=laplace", "reward"])) == (factor == 1)


@pytest.mark.parametrize("key", SETS, ids=str)
def test_the_accepted_counts_form_an_interval(key):
    probe = Probe(SETS[key], 2, DELTA, 200)
    for p in (0.01, 0.3, 0.99):
        every_count = probe.miss(key[1], np.array([1 - p, p]))
        assert probe.bernoulli_miss(key[1], p) == pytest.approx(every_count, rel=1e-9, abs=1e-90)


@pytest.mark.parametrize("claim", [claims.two_outcomes, claims.three_outcomes])
@pytest.mark.parametrize("weight", ["reward_weight", "l1_weight"])
def test_sets_narrower_than_their_stated_cost_are_refuted(monkeypatch, claim, weight):
    def narrow(models, *others, judge=misses._judge):
        radii = models.variant._replace(**{weight: getattr(models.variant, weight) / 4})
        judge(models._replace(variant=radii), *others)

    monkeypatch.setattr(misses, "_judge", narrow)
    monkeypatch.setattr(claims, "variants_of", lambda _: [UCRL2(radii="laplace")])
    with pytest.raises(Refuted, match="misses with probability"):
        claim.check(Effort())


def test_a_narrow_bandit_interval_is_refuted(monkeypatch):
    monkeypatch.setattr(
        elimination_evidence, "margin", lambda rule, n: elimination.margin(rule, n) / 2
    )
    with pytest.raises(Refuted, match="elimination"):
        claims.bandit_bounds.check(Effort())


@pytest.mark.parametrize(
    ("module", "name", "change"),
    [
        (ucrl3, "Level", lambda level: level._replace(log_inverse=level.log_inverse - 0.01)),
        (ucrl2, "Radii", lambda radii: radii._replace(l1_weight=0.99 * radii.l1_weight)),
        (ucrl2, "Radii", lambda radii: radii._replace(reward_offset=radii.reward_offset - 2)),
        (ucrl2b, "Bernstein", lambda variant: variant._replace(offset=variant.offset / 2)),
        (scal, "TimedBernstein", lambda variant: variant._replace(offset=0.0)),
        (scal_plus, "Bonus", lambda bonus: bonus._replace(offset=bonus.offset / 3)),
        (kl_ucrl, "Constants", lambda given: given._replace(reward=0.98 * given.reward)),
        (kl_ucrl, "Constants", lambda given: given._replace(transition=given.transition / 2)),
        (ucb, "Hoeffding", lambda bound: Hoeffding(0.6, 0, bound.offset)),
    ],
)
def test_a_level_that_does_not_add_up_is_refuted(monkeypatch, module, name, change):
    right = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given, **named: change(right(*given, **named)))
    with pytest.raises(Refuted):
        claims.union_bounds.check(Effort())


@pytest.mark.parametrize("algorithm", variants_of(Optimistic), ids=str)
def test_every_optimistic_learner_has_a_union_bound(algorithm):
    assert 0 < union_bound(algorithm, riverswim(), 0.05, 10**6) <= 0.05 * (1 + 1e-12)


def test_a_learner_without_a_union_bound_is_refuted():
    with pytest.raises(Refuted, match="no union bound"):
        union_bound(PSRL(), riverswim(), 0.05, 10)


def test_ucrl3_spends_all_of_delta():
    assert union_bound(UCRL3(), riverswim(), 0.05, 10**6) == pytest.approx(0.05)


@pytest.mark.parametrize("d", [1 / 6, 1e-4, 1e-30])
@pytest.mark.parametrize("n", [1, 5, 11, 12, 40, 130, 1000, 4000, 10**6, 10**12])
def test_the_steps_of_the_proof_for_ucrl3s_reward(n, d):
    """Wherever the Bernstein radius is the smaller one, a larger deviation trips some stake."""
    blocks = 1 + math.log(n) / math.log(1.12)
    a = 1.12 * math.log(blocks * (blocks + 1) / d) / n
    if a >= 0.1:
        assert (1 + 1 / n) * math.log(math.sqrt(n + 1) / d) / (2 * n) <= (7 * a / 3) ** 2
        return
    k = np.arange(1, int(blocks) + 1)
    x = 1.96 ** (k // 2 * (-1.0) ** k)
    for sigma in (0, *np.geomspace(1e-7, 0.5, 30)):
        gap = np.geomspace(sigma * math.sqrt(2 * a) + 7 * a / 3, 1, 100)[:, np.newaxis]
        allowed = (sigma**2 + gap**2) / (2 * x) + (1 + x) * np.log(k * (k + 1) / d) / n
        assert np.all(np.any(gap >= allowed, axis=1))
