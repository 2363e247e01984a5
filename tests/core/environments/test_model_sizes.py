import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from optimist import MDP, InputError, make
from optimist_core import memory
from optimist_core.memory import checking_size

DENSE = np.full((2, 400, 400), 1 / 400)
STATE = np.arange(300_000)
STAY = sparse.eye_array(len(STATE), format="csr")
BUILDERS = {
    "dense": lambda: MDP(DENSE, DENSE, order="action-first"),
    "dense with noise": lambda: MDP(DENSE, DENSE, order="action-first", noise="bernoulli"),
    "sparse": lambda: MDP(STAY, STATE),
    "by action": lambda: MDP([STAY], [STAY]),
    "columns": lambda: MDP.from_outcomes(STATE, 0 * STATE, STATE, 1 + 0 * STATE, STATE),
}
NAMES = [
    "garnet:states=1000,branching=60",
    "garnet:states=1000,branching=30,noise=bernoulli",
    "inventory:capacity=300",
    "riverswim:states=5e4",
    "torus:size=120",
    "lower-bound:states=1e4,actions=21,diameter=100,horizon=1e9",
    "secretary:options=1e4",
]


@pytest.mark.parametrize("name", [*BUILDERS, *NAMES])
def test_a_model_is_refused_below_its_measured_peak_and_built_well_above(name, monkeypatch):
    build = BUILDERS.get(name, lambda: make(name))
    make("inventory")  # it imports scipy.stats
    tracemalloc.start()
    try:
        build()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    monkeypatch.setattr(memory, "available_memory", lambda: 2 * peak)
    build()
    monkeypatch.setattr(memory, "available_memory", lambda: peak)
    with pytest.raises(InputError, match="GB of memory"):
        build()


CAPPED = """
import resource
from optimist import InputError, make
resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2)
for name in ["garnet:states=2e6", "inventory:capacity=3000", "garnet:states=1e5,branching=240"]:
    try:
        make(name)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_large_models_are_refused_under_a_cap():
    done = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True)
    assert done.stdout.count("GB of memory") == 3, done.stderr


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/", "memory/memory.limit_in_bytes")],
)
def test_a_control_group_limits_the_memory(tmp_path, monkeypatch, line, file):
    monkeypatch.setattr(memory, "MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "CONTROL_GROUPS", tmp_path)
    (tmp_path / "cgroup").write_text(f"1:cpu:/\n{line}\n")
    (tmp_path / file).parent.mkdir()
    (tmp_path / file).write_text("max\n")
    memory.require_memory("this", 10**8)
    (tmp_path / file).write_text(f"{10**8}\n")
    with pytest.raises(InputError, match=r"this needs about 0\.10 GB"):
        memory.require_memory("this", 10**8)


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("garnet:states=2e6", (2 * 10**6, 4)),
        ("inventory:capacity=3000", (3001, 3001)),
        ("torus:size=1001", (1001**2, 4)),
        ("riverswim:states=2e6", (2 * 10**6, 2)),
        ("secretary", (21, 2)),
    ],
)
def test_a_caller_learns_the_size_before_the_model_is_built(name, size):
    def stop(*seen):
        raise LookupError(seen)

    with pytest.raises(LookupError) as stopped, checking_size(stop):
        make(name)
    assert stopped.value.args == (size,)
    assert make("riverswim").states == 6
