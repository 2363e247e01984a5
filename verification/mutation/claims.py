"""The claims of `optimist verify` as tests, so that pytest collects them with the other judges."""

import pytest

from optimist_verification.claim import Effort
from optimist_verification.verify import all_claims

QUICK = {name: claim for name, claim in all_claims().items() if not claim.full_only}


@pytest.mark.parametrize("name", QUICK)
def test_claim(name: str) -> None:
    QUICK[name].check(Effort())
