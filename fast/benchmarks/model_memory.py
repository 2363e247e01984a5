"""The peak memory of building models, against the estimate by which they are refused. Linux only.

python tests/benchmarks/model_memory.py
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy import ndimage, sparse, stats  # noqa: F401 (their loading is no part of a model)

from optimist import MDP, make
from optimist_core import mdp_size
from optimist_core.environments import secretaries

MODELS = [
    "garnet:states=2e5",
    "garnet:states=2e5,noise=bernoulli",
    "garnet:states=5000,branching=240",
    "garnet:states=5e5,branching=1",
    "inventory:capacity=1000",
    "inventory:capacity=1500,max_demand=1",
    "inventory:capacity=100,max_demand=1000",
    "riverswim:states=1e6",
    "riverswim:states=1e6,variant=ergodic,noise=bernoulli",
    "torus:size=500",
    "torus:size=500,noise=bernoulli",
    "lower-bound:states=1e5,actions=21,diameter=100,horizon=1e9",
    "secretary:options=1e5",
    "grid",
    "dense",
    "by-action",
    "columns",
]


def builder(name):
    if name == "grid":
        return lambda: make("grid:map=" + "/".join(["." * 500] * 500))
    if name == "dense":
        laws = np.full((4, 1000, 1000), 1e-3)
        return lambda: MDP(laws, laws, order="action-first")
    if name == "by-action":
        matrices = [sparse.eye_array(10**6, format="csr")] * 4
        return lambda: MDP(matrices, matrices)
    if name == "columns":
        state = np.arange(4 * 10**6) // 8
        columns = state, 0 * state, np.roll(state, 1), np.full(state.size, 1 / 8), 0 * state
        return lambda: MDP.from_outcomes(*columns)
    return lambda: make(name)


def status(field):
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


def measure(name):
    build, estimates = builder(name), []

    def record(_, needed):
        estimates.append((status("VmSize") - before, needed))

    mdp_size.require_memory = secretaries.require_memory = record
    before = status("VmSize")
    build()
    peak = status("VmPeak") - before
    early = max(needed for used, needed in estimates if used < peak / 4)
    print(f"{name:60} peak {peak / 1e6:5.0f} MB, estimate / peak {early / peak:.2f}")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1])
    else:
        for name in MODELS:
            subprocess.run([sys.executable, __file__, name], check=True)
