"""The peak memory of building models, against the estimate by which they are refused. Linux only.

python -m fast.benchmarks.model_memory
"""

import subprocess
import sys
from collections.abc import Callable

import numpy as np
from scipy import ndimage, sparse, stats  # noqa: F401 (their loading is no part of a model)

from optimist import MDP, make

from .clock import status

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


def builder(name: str) -> Callable[[], object]:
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


def measure(name: str) -> None:
    build = builder(name)
    estimates: list[tuple[int, float]] = []

    def record(what: str, needed: float) -> None:
        estimates.append((status("VmSize") - before, needed))

    for module in list(sys.modules.values()):
        if module.__name__.startswith("optimist") and "require_memory" in vars(module):
            vars(module)["require_memory"] = record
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
            subprocess.run([sys.executable, "-m", __spec__.name, name], check=True)
