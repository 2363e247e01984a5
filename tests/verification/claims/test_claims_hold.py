import pytest

from optimist_verification.claim import Effort
from optimist_verification.verify import all_claims

QUICK = {name: claim for name, claim in all_claims().items() if not claim.full_only}


@pytest.mark.parametrize("name", QUICK)
def test_the_claim_holds_and_states_its_scope(name):
    assert QUICK[name].check(Effort())
