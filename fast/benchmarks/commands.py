"""The command line, on an installed and byte-compiled copy."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import optimist

from . import Table
from .clock import command_seconds

ROOT = Path(__file__).parents[2]
SMALL_RUN = "run ucrl3 --env riverswim --horizon 1e5"

# They run in this order in one folder.
COMMANDS = (
    "--help",
    SMALL_RUN,
    "run ucb1 --env bandit:arms=10 --horizon 1e5",
    "run ucrl2 ucrl3 --env riverswim:states=25 --horizon 1e7 --runs 32",
    "run ucrl3 --env riverswim:states=6 --horizon 1e4 --runs 1 --engine reference",
    "solve riverswim",
    "solve garnet:states=10000",
    "solve garnet-10000.csv",
    "solve gym:Taxi-v4",
    "solve four-room --exact",
    "run ucrl3 --env riverswim --horizon 1e6 --runs 1 --certify",
    "run ucrl2 --env riverswim:states=25 --horizon 1e6 --runs 1 --trace trace.csv",
    "audit trace.csv --algorithm ucrl2 --states 25 --actions 2",
)
NEW_FOLDER = "run ucrl2 ucrl3 --env riverswim --horizon 1e4 --runs 10000 --out results"
ON_THE_FOLDER = ("table results", "plot results regret.pdf", "rerun results")


def commands() -> Table:
    """Seconds per command: the best of three with a warm cache, unless said otherwise."""
    yield "optimist …", "wall clock", "processor"
    with tempfile.TemporaryDirectory() as folder:
        install = [sys.executable, "-m", "pip", "install", "-qq", "--no-deps", "--target"]
        subprocess.run([*install, f"{folder}/site", ROOT], check=True)
        where = {"PYTHONPATH": f"{folder}/site", "NUMBA_CACHE_DIR": f"{folder}/cache"}
        options: dict[str, Any] = {"cwd": folder, "env": os.environ | where}

        def command(text: str) -> list[str]:
            return [f"{folder}/site/bin/optimist", *text.split()]

        yield f"{SMALL_RUN}, empty cache", *command_seconds(command(SMALL_RUN), 1, **options)
        _write_table(optimist.garnet(10_000), f"{folder}/garnet-10000.csv")
        for text in COMMANDS:
            yield text, *command_seconds(command(text), 3, **options)
        yield f"{NEW_FOLDER}, once", *command_seconds(command(NEW_FOLDER), 1, **options)
        for text in ON_THE_FOLDER:
            yield text, *command_seconds(command(text), 3, **options)
        for name, when in (("ucrl3", "running"), ("kl-ucrl", "compiling")):
            endless = command(f"run {name} --env riverswim --horizon 1e12")
            yield f"Ctrl-C while {when}", _seconds_to_stop(endless, options), None


def _write_table(mdp: optimist.MDP, path: str) -> None:
    outcomes = mdp.outcomes
    rows = [
        *np.divmod(outcomes.pair, 4),
        outcomes.next_state,
        outcomes.probability,
        outcomes.reward,
    ]
    header = "state,action,next_state,probability,reward"
    np.savetxt(path, np.transpose(rows), "%.17g", ",", header=header, comments="")


def _seconds_to_stop(command: list[str], options: dict[str, Any]) -> float:
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        time.sleep(3)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
        process.wait()
    return time.perf_counter() - start
