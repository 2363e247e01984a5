import numpy as np

from optimist import garnet
from optimist_fast.solvers import linear
from optimist_fast.solvers.linear import Equations
from optimist_fast.solvers.moves import Moves


def test_a_mass_that_overflows_is_not_returned():
    equations = Equations(Moves.of(garnet(2, 1, 2)), np.ones(2, bool), np.zeros(2, int))
    overflowing = linear.Inverse(np.array([0]), lambda *_: np.array([0, np.inf]))
    with np.errstate(all="ignore"):
        assert equations._refine_mass(overflowing, np.ones(2)) is None
