import numpy as np
from numpy.testing import assert_array_equal

from optimist_core.task import Task
from optimist_fast.bandits import leaders
from optimist_fast.bandits.leaders import MEAN_ALONE
from optimist_fast.bandits.turns import Arms


def test_the_best_ceiling_stays_on_top_whichever_arm_changes():
    rng, count = np.random.default_rng(0), 9
    heap = leaders.no_leaders(MEAN_ALONE, Task(np.ones((1, count), bool), (0, 1), 0.05, 100))
    arms = Arms(np.ones(count), rng.random(count))
    for arm in rng.integers(count, size=60):
        arms.totals[arm] = rng.random()
        leaders.catch_up(heap, arms, arm, count + 1)
        assert_array_equal(heap.ceiling[heap.node], arms.totals)
        below = np.arange(2, count + 1)
        assert (heap.ceiling[below // 2] >= heap.ceiling[below]).all()
