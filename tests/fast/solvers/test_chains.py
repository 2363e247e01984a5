import numpy as np

from optimist_fast.solvers import chains


def test_only_gains_that_differ_by_rounding_are_merged():
    gains = np.array([0.5 + 2.0**-50, 0.25, 0.5, 0.5 + 2.0**-44])
    assert chains.merge_close(gains, np.ones(4)).tolist() == [0.5, 0.25, 0.5, 0.5 + 2.0**-44]
