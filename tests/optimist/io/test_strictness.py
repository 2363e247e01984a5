"""Damage that a lenient reader would turn into a wrong number."""

import pandas as pd
import pytest

from optimist import InputError, make, read_trace

STEPS = 5000


def trace_with(changed, separator=","):
    """Row t of the trace is line t + 1 of the file."""
    rows = ["state,action,reward,note", *(changed.get(t, "a,go,1,") for t in range(1, STEPS + 1))]
    return "\n".join(rows).replace(",", separator) + "\n"


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("row", [1, 512, 513, 3000, STEPS])
@pytest.mark.parametrize("damaged", ['"a,go,1,', 'a,go,"1,', 'a,go,1,"oops', 'a,go,"1"5,'])
def test_a_stray_quote_is_refused_with_its_line(save, damaged, row, separator):
    with pytest.raises(InputError, match=f"line {row + 1} has a double quote"):
        read_trace(save(trace_with({row: damaged}, separator)))


@pytest.mark.parametrize("last", [3001, 4000])
@pytest.mark.parametrize(
    ("opens", "closes"), [('a,go,1,"', 'a,go,1,"'), ('"a,go,1,', 'a",go,1,')], ids=["note", "label"]
)
def test_two_stray_quotes_do_not_hide_the_rows_between(save, opens, closes, last):
    with pytest.raises(InputError, match=f"join lines 3001 to {last + 1}"):
        read_trace(save(trace_with({3000: opens, last: closes})))


@pytest.mark.parametrize("mark", '".')
def test_a_mark_after_a_label_does_not_make_a_new_state(save, mark):
    with pytest.raises(InputError, match="could be one or two"):
        read_trace(save(trace_with({3000: f"a{mark},go,1,"})))


def test_honest_quotes_lose_no_row(save):
    notes = {9: 'a,go,1,a 5" disk', 3000: 'a,go,1,"one,\n""two"" , three"'}
    assert read_trace(save(trace_with(notes))).reward.sum() == STEPS


@pytest.mark.parametrize("separator", ";\t|")
def test_commas_inside_fields(save, separator):
    text = "state;action;reward\n(0,0,0,0);up,fast;0.5\n(0,1,0,0);down;1\n"
    trace = read_trace(save(text.replace(";", separator)))
    assert trace.state_labels == ["(0,0,0,0)", "(0,1,0,0)"]
    assert (trace.action_labels, trace.reward.tolist()) == (["up,fast", "down"], [0.5, 1])


@pytest.mark.parametrize(
    "text", ["0_5", "1_0/2", "0x10", "1 000", "٥", "1/0", "1/2/3", "50%", "1e999", "-inf", "1-"]
)
def test_what_is_not_a_reward_in_a_trace(save, text):
    with pytest.raises(InputError, match=f"reward is '{text}' in data row 2"):
        read_trace(save(f"state,action,reward\n0,0,1\n\n0,0,{text}\n"))


@pytest.mark.parametrize("byte", [b"\xe9", b"\xff", b"\xc3"])
def test_one_bad_byte_in_utf8_is_named(save, byte):
    content = "state,action,reward\ncafé,0,1\n".encode() + byte + b"t,0,1\n"
    with pytest.raises(InputError, match=f"byte 0x{byte.hex()} in line 3"):
        read_trace(save(content))


def test_a_missing_value_in_parquet(tmp_path):
    columns = {"state": pd.Categorical(["a"]), "action": 0, "to": "a", "p": 1.0, "reward": None}
    pd.DataFrame(columns).to_parquet(tmp_path / "m.parquet")
    with pytest.raises(InputError, match="reward is '' in data row 1"):
        make(tmp_path / "m.parquet")
