"""Timing. One-core work is timed in processor seconds, after a call that compiles."""

import subprocess
import time
import timeit

import numpy as np

import optimist


def seconds(work, repeat=3, timer=time.process_time):
    return min(timeit.repeat(work, timer=timer, number=1, repeat=repeat))


def draw():
    """The seconds that numpy takes per random number, into a buffer that fits the cache."""
    rng, buffer = np.random.default_rng(), np.empty(2**14)
    return seconds(lambda: [rng.random(out=buffer) for _ in range(200)], 9) / 200 / len(buffer)


def seconds_per_run(algorithm, model, horizon, runs, repeat=3):
    """Through `optimist.run`, so that solving the model and setting up count too."""
    optimist.run(algorithm, model, horizon=1, runs=1)
    return seconds(lambda: optimist.run(algorithm, model, horizon, runs, jobs=1), repeat) / runs


def draws_per_step(algorithm, model, horizon, runs, repeat=3):
    return seconds_per_run(algorithm, model, horizon, runs, repeat) / horizon / draw()


def wall_seconds(command, repeat=5, **options):
    def call():
        subprocess.run(command, check=True, capture_output=True, **options)

    return seconds(call, repeat, time.perf_counter)
