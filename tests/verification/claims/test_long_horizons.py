"""The regret bounds at 1e12 steps refute learners that stop exploring."""

import pytest

from optimist_core.algorithms.bandits import Greedy
from optimist_core.algorithms.posterior import PSRL
from optimist_verification.claim import Effort, Refuted
from optimist_verification.claims import long_horizons


@pytest.mark.parametrize(
    ("claim", "name", "faulty"),
    [
        (long_horizons.ucrl2_on_riverswim, "UCRL2", PSRL(scale=1e-3)),
        (long_horizons.index_rules, "UCB1", Greedy()),
    ],
    ids=["no optimism and an overconfident posterior", "no bonus"],
)
def test_a_learner_that_stops_exploring_breaks_its_bound(monkeypatch, claim, name, faulty):
    monkeypatch.setattr(long_horizons, name, lambda: faulty)
    with pytest.raises(Refuted, match="broke the bound"):
        claim.check(Effort())
