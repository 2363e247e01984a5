import numpy as np
import pytest

from optimist import MDP
from optimist_fast.simulation import sampling


class Constant:
    def __init__(self, value):
        self.random = lambda: value


@pytest.mark.parametrize(("states", "fan"), [(256, 128), (257, 2), (130, 129), (9, 9), (7, 7)])
def test_the_table_of_moves_holds_any_state_and_any_outcome(states, fan):
    laws = np.eye(states)
    laws[0] = (np.arange(states) >= states - fan) / fan
    outcomes = sampling.make_outcome_table(MDP(laws[:, None], np.zeros((states, 1))))
    columns = sampling.empty_columns(outcomes, 1)
    sampling.write_column(outcomes, columns, 0, 0)
    for byte in range(256):
        outcome = int((byte + 0.99) * fan / 256)
        drawn = sampling.draw(outcomes, columns, 0, byte, Constant(0.99))
        assert drawn == (outcome, states - fan + outcome)
    assert sampling.draw(outcomes, columns, 0, 255, rng=None)[1] == states - 1  # no edge lies there
