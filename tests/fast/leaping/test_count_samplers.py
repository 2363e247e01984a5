import flint
import pytest

from optimist_fast.leaping import samplers


@pytest.mark.parametrize("count", [0, 1, 31, 32, 1000, 10**6, 10**12, 2**61])
@pytest.mark.parametrize("deviations", [-6, -1, 0.1, 1, 6])
def test_the_excess_of_a_log_factorial_keeps_its_digits(count, deviations):
    offset = max(-count, round(deviations * (count + 1) ** 0.5))
    with flint.ctx.workprec(200):
        n = flint.arb(count)
        exact = (n + offset + 1).lgamma() - (n + 1).lgamma() - offset * (n + 0.5).log()
    assert samplers._log_factorial_excess(count, offset) == pytest.approx(float(exact), abs=1e-12)
