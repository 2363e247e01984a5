import hashlib

import numpy as np
import pytest

from optimist_core.environments import ENVIRONMENTS, seeded
from optimist_core.errors import OptimistError
from optimist_core.options import build

PINNED = {  # as first built under NumPy 2.4.6
    "garnet": "af662e8716fa4ccc",
    "garnet:states=1": "a1c7f1d59894e433",
    "garnet:states=5": "1f8a444596e52511",
    "garnet:states=7,actions=1,branching=1,seed=3": "a943f6a7612eb6cf",
    "garnet:states=100,seed=11,noise=bernoulli": "b94eed0b9d6dc416",
    "garnet:states=1000": "2710aa3ee592b283",
    "garnet:states=300,branching=240,seed=1e30": "b4c9d444903d7fd4",
    "garnet:states=5e4,actions=3,seed=7": "14ae5cb387e451e9",
    "wei-random": "5af8915e114675ab",
    "wei-random:states=40,actions=3,seed=7": "c46235e0f65c5639",
    "lower-bound": "6a392e906d12d8b6",
    "lower-bound:states=1e4,actions=21,diameter=100,horizon=1e9,seed=5": "d3cd610f9c51182a",
}


@pytest.mark.parametrize(("name", "digest"), PINNED.items())
def test_a_name_fixes_its_model(name, digest):
    outcomes = np.concatenate(build("environment", name, ENVIRONMENTS).outcomes)
    assert hashlib.sha256(outcomes.astype("<f8").tobytes()).hexdigest()[:16] == digest


def test_whole_numbers_are_unbiased_where_many_words_are_dropped():
    thirds = np.bincount(seeded.Draws(0).below(3 * 2**29, 30_000) % 3)
    assert abs(thirds - 10_000).max() < 5 * np.sqrt(30_000 * 2 / 9)


class OtherExponentials(np.random.Generator):
    def standard_exponential(self, size):
        return super().standard_exponential(size, method="inv")


class OtherTail(np.random.Generator):
    def standard_exponential(self, size):
        drawn = super().standard_exponential(size)
        return drawn + 0.001 * (drawn > 7.7)


class OtherMultinomial(np.random.RandomState):
    def multinomial(self, trials, law):
        return super().multinomial(trials, law[::-1])[::-1]


@pytest.mark.parametrize("changed", [OtherExponentials, OtherTail, OtherMultinomial])
@pytest.mark.parametrize("name", ["garnet", "lower-bound"])
def test_a_change_in_numpy_is_an_error(monkeypatch, changed, name):
    monkeypatch.setattr(np.random, changed.__base__.__name__, changed)
    monkeypatch.setattr(seeded, "_digest", seeded._digest.__wrapped__)
    with pytest.raises(OptimistError, match="would mean another model"):
        ENVIRONMENTS[name]()
