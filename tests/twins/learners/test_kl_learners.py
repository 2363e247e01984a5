import itertools

import numpy as np
import pytest

import optimist
from optimist_verification.coverage.exact import ever_rejected
from optimist_verification.learners.kl_ucrl import DELTA, kl_ucrl_miss
from optimist_verification.learners.ucrl2b import ucrl2b_miss


@pytest.mark.parametrize("algorithm", ["kl-ucrl", "ucrl2b"])
def test_regret_is_sublinear(algorithm):
    early, late = (
        optimist.run(algorithm, "riverswim", horizon, runs=4, jobs=1).pseudo_regret[:, -1].mean()
        for horizon in (10**5, 10**6)
    )
    assert 0 < late < 10**0.5 * early


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_kl_ucrl_plays_a_horizon_whose_logarithm_is_zero(engine):
    result = optimist.run("kl-ucrl", "riverswim", horizon=1, runs=1, jobs=1, engine=engine)
    assert result.visits.sum() == 1


def test_narrower_radii_do_not_cover():
    assert kl_ucrl_miss(60, scale=0.5) > DELTA
    assert ucrl2b_miss(150, scale=0.1) > DELTA


def test_path_sums_equal_an_enumeration():
    law, samples = np.array([0.2, 0.5, 0.3]), 6

    def accepts(counts):
        return (counts[:, 0] - counts[:, 1] < 2) & (counts[:, 2] != 3)

    expected = sum(
        law[list(path)].prod()
        for path in itertools.product(range(3), repeat=samples)
        if not accepts(np.eye(3, dtype=int)[list(path)].cumsum(axis=0)).all()
    )
    assert ever_rejected(law, accepts, samples) == pytest.approx(expected)
