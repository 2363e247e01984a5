"""Parts of the fast solver whose faults another part would make up for, at a cost in time."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from optimist import MDP, garnet, riverswim, solve
from optimist_core.solution import Solution
from optimist_fast.solvers import chains, distances, guesses, inverses, optimal, structure
from optimist_fast.solvers.linear import Equations, IllConditioned
from optimist_fast.solvers.moves import Moves
from optimist_fast.solvers.scaled import Scaled, greatest
from optimist_reference.solvers.distances import hitting_times

WAYS = {
    "iteration": lambda system, anchors: inverses.Inverse(
        anchors, inverses._iterate(inverses._matrix(system, anchors).tocsr(), system.group, anchors)
    ),
    "elimination": lambda system, anchors: inverses.Inverse(
        anchors, inverses._eliminate(inverses._matrix(system, anchors))
    ),
    "censoring": lambda system, anchors: inverses._censor(system),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("group", "leak"), [([0] * 6, 0), ([0, 0, 0, 1, 1, 1], 0), ([-1] * 6, 0), ([-1] * 6, 0.25)]
)
def test_each_inverse_solves_the_equations_and_their_transpose(way, group, leak):
    rng, group = np.random.default_rng(0), np.array(group)
    laws = rng.random((6, 6)) * (group == group[:, None])
    laws /= laws.sum(axis=1, keepdims=True)
    inside = (group >= 0) | (np.arange(6) < 4)
    system = inverses.System(Moves(sparse.csr_array(laws), np.arange(6)), inside, group, leak)
    anchors, apply = WAYS[way](system, np.array([0, 3][: group.max() + 1], int))
    matrix = (1 + leak) * np.eye(6) - laws
    matrix[:, anchors] = group[:, None] == group[anchors]
    matrix, right = matrix[inside][:, inside], rng.random(6) * inside
    for flip, equations in ((False, matrix), (True, matrix.T)):
        assert_allclose(equations @ apply(right, flip)[inside], right[inside], atol=1e-7)


def test_a_mass_that_overflows_is_not_returned():
    equations = Equations(Moves.of(garnet(2, 1, 2)), np.ones(2, bool), np.zeros(2, int))
    overflowing = inverses.Inverse(np.array([0]), lambda *_: np.array([0, np.inf]))
    with np.errstate(all="ignore"):
        assert equations._refine_mass(overflowing, np.ones(2)) is None


@pytest.mark.parametrize("actions", [1, 3, 40])
def test_the_greatest_of_each_row(actions):
    table = np.random.default_rng(0).random((5, actions))
    assert_array_equal(greatest(table), table.max(axis=1))


def test_only_gains_that_differ_by_rounding_are_merged():
    gains = np.array([0.5 + 2.0**-50, 0.25, 0.5, 0.5 + 2.0**-44])
    assert chains.merge_close(gains, np.ones(4)).tolist() == [0.5, 0.25, 0.5, 0.5 + 2.0**-44]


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


def counting(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or original(*given))
    return calls


@pytest.mark.parametrize("seed", range(3))
def test_a_few_rounds_guess_the_policy_of_a_garnet(seed, monkeypatch):
    mdp = garnet(1000, seed=seed)
    best, rounds = solve(mdp).policy, counting(monkeypatch, Scaled, "q_values")
    assert np.count_nonzero(guesses.first_guess(Scaled(mdp)) != best) <= 1
    assert len(rounds) <= 12


def test_guessing_soon_gives_up_on_a_long_river(monkeypatch):
    rounds = counting(monkeypatch, Scaled, "q_values")
    assert guesses.first_guess(Scaled(riverswim(200))).all()
    assert len(rounds) <= 20


def routes_to(goal, mdp):
    model = Scaled(mdp)
    elsewhere = mdp.available.ravel() & (model.moves.origin != goal)
    safe, steps = structure.sure_routes(goal, model.moves, elsewhere)
    return model, safe.reshape(mdp.available.shape), steps


def test_the_way_along_a_river_is_found_from_a_policy_that_never_arrives():
    laws = np.pad(riverswim().transitions.toarray().reshape(6, 2, 6), [(0, 0), (0, 1), (0, 0)])
    mdp = MDP(laws, np.zeros((6, 3)), available=laws.any(axis=2))
    model, allowed, steps = routes_to(3, mdp)
    assert steps.tolist() == [3, 2, 1, 0, 1, 2]
    assert model.towards(steps, allowed)[:3].all()
    found = distances._least_times(model, allowed, steps, np.zeros(6, int))
    assert_allclose(found, hitting_times(mdp, 3))


def test_the_warm_up_and_the_rescue_each_find_the_quickest_routes(monkeypatch):
    mdp = garnet(8, 3, 2)
    model, allowed, steps = routes_to(0, mdp)
    best = model.q_values(np.zeros((8, 3)), hitting_times(mdp, 0)).argmin(axis=1)
    assert_array_equal(distances._warm_up(model, allowed, steps)[1:], best[1:])

    def only_from_the_best(model, allowed, steps, policy):
        if (policy != best)[1:].any():
            raise IllConditioned
        return "settled"

    monkeypatch.setattr(distances, "_warm_up", lambda *_: (best + 1) % 3)
    monkeypatch.setattr(distances, "_least_times", only_from_the_best)
    assert distances._in_floats(model, allowed, steps) == "settled"
