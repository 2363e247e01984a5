from fractions import Fraction

import numpy as np
import pytest

import optimist
from optimist_fast.simulation import simulator as sim
from optimist_fast.simulation.sampling import empty_columns, make_outcome_table

CYCLE = optimist.MDP(np.roll(np.eye(3), 1, axis=1)[:, None], np.zeros((3, 1)))


def lengths(budget=sim.UNLIMITED, longest=sim.UNLIMITED, weights=None):
    """Of three episodes on a cycle of three states, played seven steps at a time."""
    outcomes, rng = make_outcome_table(CYCLE), np.random.default_rng(0)
    simulator, ends = sim.start_simulator(CYCLE, empty_columns(outcomes, 3), 3, 0), [0]
    for _ in range(3):
        for state in range(3):
            sim.assign(outcomes, simulator, state, state, state, budget)
            sim.weigh(simulator, state, weights[state] if weights else 1)
        sim.limit_episode(simulator, longest, weights is not None)
        while sim.play(outcomes, simulator, None, rng, rng, simulator.position[sim.STEPS] + 7):
            assert simulator.position[sim.STEPS] < 1000
        ends.append(simulator.position[sim.STEPS])
    return np.diff(ends).tolist()


def test_the_first_limit_reached_ends_the_episode():
    assert lengths(budget=4) == [12] * 3
    assert lengths(budget=4, longest=7) == [7] * 3
    assert lengths(budget=4, longest=20, weights=[0, 0, 0]) == [12] * 3
    assert lengths(longest=20, weights=[np.inf, 0, 0]) == [1, 3, 3]


@pytest.mark.parametrize("visits", [(3, 3, 3), (49, 49, 49), (2, 3, 6), (10, 10, 10), (7, 90, 11)])
def test_a_sum_ends_where_exact_fractions_reach_one(visits):
    expected, step = [], 0
    for _ in range(3):
        total, start = 0, step
        while total < 1:
            total, step = total + Fraction(1, visits[step % 3]), step + 1
        expected.append(step - start)
    assert lengths(weights=[1 / n for n in visits]) == expected
