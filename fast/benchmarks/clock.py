"""Timing. One-core work is timed in processor seconds, after a call that compiles."""

import os
import subprocess
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import optimist
from optimist_core.algorithms.base import Algorithm
from optimist_core.continuous import ContinuousMDP

Model = str | optimist.MDP | ContinuousMDP


def seconds(
    work: Callable[[], object], repeat: int = 3, timer: Callable[[], float] = time.process_time
) -> float:
    return min(timeit.repeat(work, timer=timer, number=1, repeat=repeat))


def draw() -> float:
    """The seconds that numpy takes per random number, into a buffer that fits the cache."""
    rng, buffer = np.random.default_rng(), np.empty(2**14)
    return seconds(lambda: [rng.random(out=buffer) for _ in range(200)], 9) / 200 / len(buffer)


def seconds_per_run(
    algorithm: str | Algorithm, model: Model, horizon: int, runs: int, repeat: int = 3
) -> float:
    """Through `optimist.run`, so that solving the model and setting up count too."""
    optimist.run(algorithm, model, horizon=1, runs=1)
    return seconds(lambda: optimist.run(algorithm, model, horizon, runs, jobs=1), repeat) / runs


def draws_per_step(
    algorithm: str | Algorithm, model: Model, horizon: int, runs: int, repeat: int = 3
) -> float:
    return seconds_per_run(algorithm, model, horizon, runs, repeat) / horizon / draw()


def command_seconds(command: list[str], repeat: int, **options: Any) -> tuple[float, float]:
    """The least time by the wall clock, and the least processor time of all its threads."""
    times = []
    for _ in range(repeat):
        before = os.times()
        subprocess.run(command, check=True, capture_output=True, **options)
        _, _, user, system, wall = np.subtract(os.times(), before)
        times.append((wall, user + system))
    wall, processor = np.min(times, axis=0)
    return wall, processor


def status(field: str) -> int:
    """A size in bytes from Linux's account of this process."""
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])
