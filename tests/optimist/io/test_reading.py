import io
import pathlib
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from optimist import MDP, InputError, make
from optimist.io import columns, paths
from optimist.io.traces import read_trace

HEADER = "state,action,next_state,probability,reward\n"
ROWS = """café,wait,café,0.75,0.5
café,wait,Zürich,0.25,0.125
café,go on,Zürich,1,0
Zürich,wait,Zürich,0.4,1.5
Zürich,wait,café,0.6,-2.25
"""
MODEL = HEADER + ROWS
TRACE = "state,action,reward\ncafé,1,0.5\nZürich,3,-0.25\ncafé,1,1\n"


def european(text):
    return text.replace(",", ";").replace(".", ",")


def by_row(change):
    return lambda text: "".join(
        ",".join(change(row.split(","))) + "\n" for row in text.splitlines()
    )


SAVED_AS = {
    "clean": lambda text: text,
    "decimal commas": european,
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "windows": lambda text: european(text).replace("\n", "\r\n").encode("cp1252"),
    "mixed line ends": lambda text: text.replace("\n", "\r", 1).replace("\n", "\r\n", 1),
    "header case": lambda text: text.replace("state", "State").replace("_", " "),
    "column order": by_row(reversed),
    "spaces": by_row(lambda row: [f" {field} " for field in row]),
    "quotes": by_row(lambda row: [f'"{field}"' for field in row]),
    "spaces around quotes": by_row(lambda row: [f' "{field}" ' for field in row]),
    "bars": lambda text: text.replace(",", "|"),
    "big-endian utf-16": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "title with a quote": lambda text: '"My" model\n"v2\n' + text,
    "commas in a tabbed note": lambda text: text.replace(",", "\t").replace("\n", "\tx,y,z,,,,\n"),
    "commas in a note": lambda text: european(text).replace("\n", ";x, y, z, u, v, w, x\n"),
    "a note of two lines": by_row(lambda row: [*row, '"so, then,\nand, at, last, this, too"']),
    "other columns": by_row(lambda row: ["", *row, "note", ""]),
    "empty rows": lambda text: text.replace("\n", "\n\n  \n,,\n"),
    "title": lambda text: "My model, v2\n\n" + european(text),
    "padded title": lambda text: "My model,,\n,,\n" + text,
    "one accent apart": lambda text: text.replace("é", unicodedata.normalize("NFD", "é"), 1),
    "typographic minus": lambda text: text.replace("-", "−"),
}


def assert_is_the_model(mdp):
    assert (mdp.state_labels, mdp.action_labels) == (("café", "Zürich"), ("wait", "go on"))
    assert_allclose(mdp.transitions.toarray(), [[0.75, 0.25], [0, 1], [0.6, 0.4], [0, 0]])
    assert mdp.outcomes.reward.tolist() == [0.5, 0.125, 0, -2.25, 1.5]


@pytest.mark.parametrize("form", SAVED_AS)
def test_tables_as_people_save_them(save, form):
    assert_is_the_model(make(str(save(SAVED_AS[form](MODEL)))))
    trace = read_trace(save(SAVED_AS[form](TRACE)))
    assert [trace.state_labels[state] for state in trace.state] == ["café", "Zürich", "café"]
    assert (trace.action.tolist(), trace.reward.tolist()) == ([1, 3, 1], [0.5, -0.25, 1])
    assert trace.episode is None


@pytest.mark.parametrize("label", ["#1", "NULL", "'a", "007", "1,0", "状態", "\x1b[32m", "a\nb"])
def test_a_label_is_only_text(save, label):
    mdp = make(save(f'{HEADER}"{label}",0,1,1,0\n1,0,"{label}",1,1\n'))
    assert mdp.state_labels == (label, "1")


def test_whole_labels_keep_their_order_and_the_first_listed_is_the_start(save):
    mdp = make(save(HEADER + "10,1,2.0,0.5,0\n10,1,2,0.5,0\n2,0,1.000e+01,1,1\n"))
    assert (mdp.state_labels, mdp.start) == ((2, 10), 1)
    assert mdp.transitions.toarray().tolist() == [[0, 1], [0, 0], [0, 0], [1, 0]]


def test_parquet_is_read_from_exactly_the_named_file(save, tmp_path):
    def convert(text, name):
        pd.read_csv(save(text)).to_parquet(save("", name))

    convert(MODEL, "state=0/m[1].PARQUET")
    convert(TRACE, "state=0/m1.PARQUET")
    assert_is_the_model(make(tmp_path / "state=0/m[1].PARQUET"))
    assert read_trace(tmp_path / "state=0/m1.PARQUET").reward.tolist() == [0.5, -0.25, 1]


def test_a_long_trace_keeps_its_order_and_every_digit(save):
    rng = np.random.default_rng(0)
    state, reward = rng.integers(50, size=130_000), rng.random(130_000)
    rows = [
        f"{s},0,{r},{7 + t // 1000}" for t, (s, r) in enumerate(zip(state, reward, strict=True))
    ]
    trace = read_trace(save("\n".join(["state,action,reward,episode", *rows])))
    assert_array_equal(trace.state, state)
    assert_array_equal(trace.reward, reward)
    assert_array_equal(trace.episode, np.arange(130_000) // 1000)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        (HEADER, "no rows"),
        (ROWS, "should name the column 'state' once"),
        (MODEL.replace("reward", "reward,Reward"), "column 'reward' once"),
        (MODEL.replace("0.75", "1.35"), "state 'café', action 'wait' sum to 1.6"),
        (MODEL.replace("0.75", "-1"), "-1.0 for next state 'café'"),
        (MODEL + "Zürich,go on,Bern,1,0\n", "state 'Bern' has none"),
        (MODEL.replace("0.4", "NaN"), "probability is 'NaN' in data row 4"),
        (MODEL.replace(",1,0\n", ",1\n"), "reward is '' in data row 3"),
        (MODEL.replace("go on", ""), "action is '' in data row 3"),
        (MODEL.replace("go on", "Wait"), "'wait' and 'Wait' could be one or two"),
        (MODEL.replace("1.5", "1,5"), "more fields"),
        (MODEL + "Bern,a,Bern,1,0\nBern,b,Bern,1,0,5\n", "more fields"),
        (european(MODEL).replace("1,5", "1.500"), "one decimal mark"),
        (european(HEADER) + "a;a;a;1;1,500\n", "decimals or thousands"),
        (b"\x81\x00\x8d\xff" * 50, "text in UTF-8"),
    ],
)
def test_tables_that_are_refused(save, content, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        make(save(content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("state,action,reward,episode\n0,0,0,2\n0,0,0,1\n", "1 follows 2 in data row 2"),
        ("state,action,reward\n" + "0,0,0,5\n" * 3, "more fields"),
        ("state,action,reward\n" + "0,0,0\n" * 30_000 + "0,0,0,5\n", "line 30002 has more"),
    ],
    ids=["episodes", "split numbers", "a late split number"],
)
def test_traces_that_are_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        read_trace(save(content))


def test_files_that_are_not_what_they_seem(save, tmp_path):
    for path, message in [
        ("missing.csv", "no such file"),
        (tmp_path, "not a regular file"),
        (save(MODEL, "m.parquet"), "cannot be read as a table"),
        (save(MODEL, "m.npz"), "cannot be read as an .npz"),
    ]:
        with pytest.raises(InputError, match=message):
            make(path)


def test_a_file_does_not_hide_a_name(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(MODEL, "riverswim")
    assert (make("riverswim").states, make("./riverswim").states) == (6, 2)


ARRAYS = {"transitions": [[[0, 1], [0, 0]], [[1, 0], [0, 1]]], "rewards": [[1, 0], [0, 2]]}


def test_an_archive(tmp_path):
    np.savez(tmp_path / "m", **ARRAYS, available=[[1, 0], [1, 1]], start=1, reward_range=(0, 5))
    mdp = make(str(tmp_path / "m.npz"))
    assert (mdp.start, mdp.reward_range, mdp.rewards.tolist()) == (1, (0, 5), ARRAYS["rewards"])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        (ARRAYS, "state 0, action 1 sum to 0"),
        ({"rewards": [[0]]}, "should hold 'transitions'"),
        ({**ARRAYS, "stat": 1}, "did you mean 'start'"),
    ],
)
def test_archives_that_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "m", **arrays)
    with pytest.raises(InputError, match=message):
        make(tmp_path / "m.npz")


def test_a_pickle_is_not_loaded(tmp_path):
    class Witness:
        def __reduce__(self):
            return pathlib.Path.touch, (tmp_path / "loaded",)

    np.savez(tmp_path / "m", transitions=np.array([Witness()]), rewards=[[0]])
    with pytest.raises(InputError, match="Object arrays cannot be loaded"):
        make(tmp_path / "m.npz")
    assert not (tmp_path / "loaded").exists()


def test_an_archive_that_overstates_its_size(tmp_path):
    header = io.BytesIO()
    fields = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10, 10**6)}
    np.lib.format.write_array_header_1_0(header, fields)
    with zipfile.ZipFile(tmp_path / "m.npz", "w") as archive:
        archive.writestr("transitions.npy", header.getvalue())
    with pytest.raises(InputError, match="cannot be read"):
        make(tmp_path / "m.npz")


def test_file_limits(save, tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "MAX_BYTES", 9000)
    monkeypatch.setattr(columns, "MAX_ROWS", 4)
    np.savez_compressed(tmp_path / "m", transitions=np.zeros(10**4))
    pd.read_csv(save(MODEL)).to_parquet(tmp_path / "m.parquet")
    for path, message in [
        (save(MODEL * 90, "big.csv"), "9,000 bytes"),
        (tmp_path / "m.npz", "9,000 bytes, got 80,"),
        (save(MODEL), "4 rows"),
        (tmp_path / "m.parquet", "4 rows"),
    ]:
        with pytest.raises(InputError, match=message):
            make(path)


def test_model_limits_come_before_any_copy():
    with pytest.raises(InputError, match="1,000,000,000 entries"):
        MDP(np.broadcast_to(np.float32(0), (10**6, 2, 10**6)), [[0]])
    with pytest.raises(InputError, match="state-action pairs"):
        MDP(sparse.coo_array((10**12, 10**6)), [[0]])
    with pytest.raises(InputError, match="may list"):
        MDP.from_outcomes(*[np.broadcast_to(0.0, 10**9)] * 5)
