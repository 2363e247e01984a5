import numpy as np
import pytest
from numpy.testing import assert_array_equal

from optimist_fast.solvers.scaled import greatest


@pytest.mark.parametrize("actions", [1, 3, 40])
def test_the_greatest_of_each_row(actions):
    table = np.random.default_rng(0).random((5, actions))
    assert_array_equal(greatest(table), table.max(axis=1))
