import numpy as np
import pytest
from numpy.testing import assert_array_equal

from optimist import MDP
from optimist_core.solution import Solution
from optimist_fast.solvers import chains, optimal
from optimist_fast.solvers.linear import IllConditioned
from optimist_fast.solvers.scaled import Scaled


@pytest.mark.parametrize(
    ("laws", "spread", "merged"),
    [
        (np.ones((2, 2)) / 2, 5e-13, True),
        (np.ones((2, 2)) / 2, 1e-9, False),
        (np.eye(2), 5e-13, False),
    ],
)
def test_nearly_equal_gains_become_one_only_in_a_communicating_model(laws, spread, merged):
    model, gain = Scaled(MDP(laws[:, None], [[0], [1]])), np.array([0.5, 0.5 + spread])
    found = optimal._in_user_units(
        model, Solution(gain, gain, np.zeros(2, int), gain[:, None]), np.ones(2)
    )
    assert found.gain.tolist() == [gain[int(merged)], gain[1]]


def test_a_tie_that_leads_to_a_higher_gain_is_refused():
    model = Scaled(MDP(np.eye(2)[[[0, 1], [1, 1]]], [[0, 0], [1, 1]]))
    with pytest.raises(IllConditioned):
        optimal._require_true_ties(model, np.array([0.0, 1]), model.mdp.available, np.ones(2))


@pytest.mark.parametrize(("after_a_loss", "followed"), [(0, [1, 0, 0, 0]), (3, None)])
def test_a_faint_gain_is_followed_only_if_the_lottery_can_be_repeated(after_a_loss, followed):
    rows = [(0, 0, 0, 1, 0.5), (0, 1, 1, 1, 0), (2, 0, 2, 1, 1), (3, 0, 3, 1, 0.5)]
    rows += [(1, 0, after_a_loss, 1, 0), (1, 0, 2, 1e-20, 0)]
    model, policy = Scaled(MDP.from_outcomes(*zip(*rows, strict=True))), np.zeros(4, int)
    gain = chains.Chain(model.moves_of(policy)).gain(model.chosen(model.rewards, policy))
    assert_array_equal(optimal._follow_faint_gains(model, policy, gain, np.ones(4)), followed)
