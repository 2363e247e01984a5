import numpy as np
import pytest

from optimist import garnet, riverswim, solve
from optimist_fast.solvers import optimal
from optimist_fast.solvers.scaled import Scaled


def counting(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or original(*given))
    return calls


@pytest.mark.parametrize("seed", range(3))
def test_a_few_rounds_guess_the_policy_of_a_garnet(seed, monkeypatch):
    mdp = garnet(1000, seed=seed)
    best, rounds = solve(mdp).policy, counting(monkeypatch, Scaled, "q_values")
    assert np.count_nonzero(optimal.first_guess(Scaled(mdp)) != best) <= 1
    assert len(rounds) <= 12


def test_guessing_soon_gives_up_on_a_long_river(monkeypatch):
    rounds = counting(monkeypatch, Scaled, "q_values")
    assert optimal.first_guess(Scaled(riverswim(200))).all()
    assert len(rounds) <= 20
