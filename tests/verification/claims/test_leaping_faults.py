"""Faults in a leap refute a claim. The kernels run as plain Python here, so they can be changed."""

from math import lgamma, log

import numpy as np
import pytest

from optimist_fast.leaping import episodes, paths, samplers
from optimist_fast.simulation import episodic_runs
from optimist_fast.simulation.simulator import STATE
from optimist_reference import leaping as reference
from optimist_verification.claim import Effort, Refuted
from optimist_verification.claims import leaping
from optimist_verification.leaps import chains
from optimist_verification.leaps import episodes as twins
from optimist_verification.leaps import samplers as laws

NESTED = "stays within a long loop"
TINY = chains.tiny_settings(10**6)


@pytest.fixture(autouse=True)
def in_python(monkeypatch):
    monkeypatch.setattr(twins, "leap_often", twins.leap_often.__wrapped__)
    monkeypatch.setattr(laws, "_fill", laws._fill.__wrapped__)


def check(name, sampler=twins.fast_endings, samples=600):
    leaping.require_exact_law(
        name, TINY[name], sampler(TINY[name], samples, np.random.default_rng(0))
    )


def test_the_kernels_pass_in_python_too():
    check(NESTED)


def test_redrawing_after_an_overshoot_is_found(monkeypatch):
    right = episodes._play_to_the_end

    def redraw(chain, work, simulator, last, rng):
        for _ in range(3):
            end = episodes._draw_edges(chain, work, simulator.position[STATE], 1, rng)
            paths.draw_path(chain, work.whole, rng)
            if episodes.play_if_it_fits(chain, work.whole.uses, end, simulator, last):
                return episodes.leap(chain, work, simulator, last, 0, rng)
        return right(chain, work, simulator, last, rng)

    monkeypatch.setattr(episodes, "_play_to_the_end", redraw)
    with pytest.raises(Refuted, match="do not fit"):
        check("a mixing chain")


def test_redrawing_in_the_reference_is_found(monkeypatch):
    def redraw(episode, i, j, n):
        drawn = [episode._draw(episode._edges(i, j, n)) for _ in range(3)]
        path = next((path for path in drawn if episode._fits(path.steps)), drawn[-1])
        return episode._play(path, len(episode.removed), i, j, n)

    monkeypatch.setattr(reference.Episode, "_draw_and_play", redraw)
    with pytest.raises(Refuted, match="do not fit"):
        check("a mixing chain", twins.reference_endings)


@pytest.mark.parametrize(
    ("name", "wrong", "chain"),
    [
        ("beta_binomial", lambda n, a, b, rng: samplers.binomial(n, a, b, rng), NESTED),
        (
            "hypergeometric",
            lambda marked, total, taken, rng: min(marked, taken),
            "loops of two kinds",
        ),
        ("negative_binomial", lambda n, odds, rng: samplers.poisson(n * odds, rng), "single stays"),
    ],
)
def test_a_wrong_law_within_a_path_is_found(monkeypatch, name, wrong, chain):
    monkeypatch.setattr(paths, name, wrong)
    with pytest.raises(Refuted, match="do not fit"):
        check(chain)


def test_a_lost_last_step_is_found(monkeypatch):
    monkeypatch.setattr(episodes, "play_last_step", lambda *arguments: False)
    with pytest.raises(Refuted, match="before any limit"):
        leaping.flows.check(Effort())


def test_subtracting_log_factorials_is_found(monkeypatch):
    def plain(count, offset):
        return lgamma(count + offset + 1) - lgamma(count + 1) - offset * log(count + 0.5)

    monkeypatch.setattr(samplers, "_log_factorial_excess", plain)
    monkeypatch.setattr(laws, "LAWS", [laws.Law(laws.POISSON, (0, 0, 0), 1e15)])
    with pytest.raises(Refuted, match="do not fit"), np.errstate(over="ignore"):
        leaping.sampler_laws.check(Effort())


def test_a_plan_from_other_counts_is_found(monkeypatch):
    right = episodic_runs.Run.episodes

    def forgetful(run):
        for time in right(run):
            if time > 10**9:
                run.learner.statistics.reward_mean[:] *= 1 - 1e-9
            yield time

    monkeypatch.setattr(episodic_runs.Run, "episodes", forgetful)
    with pytest.raises(Refuted, match="reward centre"):
        leaping.plans.check(Effort())
