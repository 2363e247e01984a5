"""Tables in the habits of other people and programs. Each gain is worked out by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from optimist import InputError, make, read_trace, solve

HEADER = "state,action,next_state,probability,reward\n"

# The chain spends 4/5 of its time in x, so the gain is 4/5 · 1 + 1/5 · 6 = 2.
CHAIN = "x,go,x,0.75,1\nx,go,y,0.25,1\ny,go,x,1,6\n"


def assert_gain(name, gain):
    assert_allclose(solve(make(name)).gain, gain, atol=1e-9)


def one_law(probabilities):
    rows = (f"0,go,{s},{p},0\n{s + 1},go,0,1,0\n" for s, p in enumerate(probabilities.split()))
    return HEADER + "".join(rows)


@pytest.mark.parametrize(
    "header",
    [
        "idstatefrom,idaction,idstateto,probability,reward",
        "s,a,s',p,r",
        "S,A,S′,Pr,R",
        "from,action,to,prob,payoff",
        "state,action,state',transition probability,rewards",
        "'state','action','next state','probability','reward'",
    ],
)
def test_usual_column_names(save, header):
    assert_gain(save(f"{header}\n{CHAIN}"), 2)


def test_a_columns_own_name_wins_and_two_other_names_are_refused(save):
    rows = CHAIN.replace("\n", ",9,9\n")
    assert_gain(save(f"state,action,next_state,probability,reward,cost,s\n{rows}"), 2)
    with pytest.raises(InputError, match="'next_state' once"):
        make(save(f"s,a,to,p,r,target,note\n{rows}"))


def test_costs_are_made_least_and_the_user_is_told(save, caplog):
    path = save(HEADER.replace("reward", "Cost") + CHAIN + "y,wait,y,1,3\nx,free,x,1,inf\n")
    assert_gain(path, -2)
    assert "a gain is minus an average cost" in caplog.text
    assert read_trace(save("s,a,cost\n0,0,2\n")).reward.tolist() == [-2]


def test_fractions(save):
    # y takes 2/9 of the time.
    assert_gain(save(HEADER + "x,go,x,5/7,0\nx,go,y,2 / 7,0\ny,go,x,1,-9/4\n"), -1 / 2)


@pytest.mark.parametrize(
    ("typed", "law"),
    [
        ("0.33 0.33 0.33", [1 / 3] * 3),
        ("0.3 0.3 0.3", [1 / 3] * 3),
        ("0.1429 " * 7, [1 / 7] * 7),
        ("0.13 " * 8, [1 / 8] * 8),
        ("0.167 0.167 0.167 0.5", np.array([167, 167, 167, 500]) / 1001),
        ("0.952 4.76e-2", np.array([9520, 476]) / 9996),
    ],
)
def test_rounded_laws_are_rescaled(save, caplog, typed, law):
    assert_allclose(make(save(one_law(typed))).transitions.toarray()[0, :-1], law)
    assert "taken as rounded" in caplog.text


@pytest.mark.parametrize(
    "typed",
    [
        *("0.3 0.3", "0.8 0.8", "0.5 0.4", "0.5 0.6", "1 1", "1 0.3", "1.0 0.04", "0.9", "0"),
        *("0.9 0.05", "0.5 0.25 0.2", "0.330 0.330 0.330", "1/3 1/3 1/4", "0.3 0.3" + " 0.0" * 9),
    ],
)
def test_sums_that_rounding_does_not_explain(save, typed):
    with pytest.raises(InputError, match="state 0, action 'go' sum to"):
        make(save(one_law(typed)))


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ("2.5,0,3,1,0\n3.,0,2.50,1,1\n", ("2.5", "3")),
        ("2.5,0,3.0,1,0\n3,0,2.5,1,1\n", ("2.5", "3")),
        ("idle,0,3,1,0\n3.000e+00,0,idle,1,1\n", ("idle", "3")),
        ("0.25,0,03,1,0\n03,0,2.5e-01,1,1\n", ("0.25", "03")),
    ],
)
def test_a_number_is_one_state_however_it_is_spelt(save, rows, labels):
    assert make(save(HEADER + rows)).state_labels == labels


@pytest.mark.parametrize("title", ["done", "Terminated"])
@pytest.mark.parametrize(("no", "yes"), [("False", "True"), ("0", "1"), ("FALSE", "TRUE")])
def test_the_end_of_an_episode_leads_to_the_start(save, title, no, yes):
    # An episode takes 1 step in 5 and on average 2 in 7, and pays 6. State 1 has no row.
    rows = f"5,0,7,1,0,{no}\n7,0,7,0.5,0,{no}\n7,0,9,0.25,12,{yes}\n7,0,1,0.25,0,{yes}\n"
    path = save(f"{HEADER.strip()},{title}\n{rows}9,0,9,1,0,{yes}\n9,1,9,1,0,{yes}\n")
    assert make(path).state_labels == (5, 7)
    assert_gain(path, 2)
    assert_gain(f"{path}:start=7", 3)
    with pytest.raises(InputError, match="1 has none"):
        make(f"{path}:start=1")


def test_a_flag_that_is_neither_true_nor_false(save):
    with pytest.raises(InputError, match="done is 'maybe' in data row 1"):
        make(save(f"{HEADER.strip()},done\n0,0,0,1,0,maybe\n"))


def test_a_reward_of_minus_infinity_forbids_an_action(save):
    mdp = make(save(HEADER + CHAIN + "y,stay,y,1,-inf\n"))
    assert (mdp.available.tolist(), mdp.reward_range) == ([[True, False]] * 2, (1, 6))
    with pytest.raises(InputError, match="reward is 'inf'"):
        make(save(HEADER + CHAIN + "y,stay,y,1,inf\n"))


def test_prism_is_refused_by_name(save):
    with pytest.raises(InputError, match="PRISM"):
        make(str(save("1 1 1\n0 0 0 1\n", "m.tra")))
