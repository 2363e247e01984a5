import numpy as np
import pytest

import optimist


@pytest.mark.parametrize("printed", [(-4.28, -2.24, 0.4), (-9.62, -7.58, -4.96, -2.27, 0.45)])
def test_boones_river_has_the_gain_and_bias_of_his_thesis(printed):
    river = optimist.make(f"boone-riverswim:states={len(printed)}")
    solution = optimist.solve(river)
    assert solution.bias == pytest.approx(printed, abs=0.01)
    assert solution.gain == pytest.approx(0.82, abs=0.01)
    assert set(river.outcomes.reward) == {0, 1}


@pytest.mark.parametrize(
    ("name", "gain"),
    [
        ("jump-riverswim", 0.2096026666666666),  # both from the solver in the authors' code
        ("wei-random", 0.47616408917374076),
        ("leaky:states=30", 0.52 / (1 + 28e-4)),
        ("leaky:states=2", 0.52),
        ("access-control:servers=1,release=1", 15 / 4),
    ],
)
def test_gains(name, gain):
    assert optimist.solve(optimist.make(name)).gain == pytest.approx(gain, rel=1e-12)


def test_the_best_of_six_arms_takes_100_steps_to_reach():
    solution = optimist.solve(optimist.make("six-arms"))
    assert solution.gain == pytest.approx(6000)
    assert solution.bias[6] - solution.bias[0] == pytest.approx(100 * 6000)


def test_a_server_that_is_freed_can_be_given_away_in_the_same_step():
    queue = optimist.make("access-control")
    assert (queue.states, queue.start) == (44, 40)
    assert queue.rewards[:4, 1] == pytest.approx((1 - 0.94**10) * np.array([1, 2, 4, 8]))
    none_free_next = queue.transitions[[1]].toarray()[0, :4].sum()
    assert none_free_next == pytest.approx(0.94**10 + 10 * 0.06 * 0.94**9)
