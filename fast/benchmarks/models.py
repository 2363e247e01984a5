"""Large models and the solver. Each function yields a table."""

import functools
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
from numpy.typing import NDArray

import optimist
from optimist.names import as_algorithm
from optimist_fast.planners.evi import SWEEPS
from optimist_fast.simulation.episodic_runs import RunFactory
from optimist_verification.subjects import unscored_job

from . import Table, peers
from .clock import seconds, status


def large() -> Table:
    """One run of 1e7 steps on a Garnet with 4 actions.

    A sweep's cost is the time of the whole run over its sweeps. Memory is the process's peak.
    """
    yield "algorithm", "seconds at 10,000 states", "MB", "sweep at 10,000 over 1,000 states"
    for algorithm in ("ucrl2", "ucrl3:planner=evi", "ucrl3", "ucrl-mix"):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            small, big = process.map(_whole_run, [algorithm] * 2, [1000, 10_000])
        yield algorithm, big[0], big[2], (big[0] / big[1]) / (small[0] / small[1])


def _whole_run(name: str, states: int) -> tuple[float, int, float]:
    algorithm, mdp = as_algorithm(name), optimist.garnet(states)
    optimist.run(algorithm, mdp, horizon=1, runs=1)
    run, start = (
        RunFactory(unscored_job(algorithm, mdp, 10**7, seed=0)).start(0),
        time.process_time(),
    )
    sweeps = sum(run.learner.plan.tally[SWEEPS] for _ in run.episodes())
    # getrusage would give the parent's peak, if that is higher.
    return time.process_time() - start, sweeps, status("VmHWM") / 2**20


def solve() -> Table:
    """`solve` against relative value iteration in scipy.sparse and mdpsolver, gains to 1e-12."""
    yield "model", "ours, ms", "times faster than the iteration", "than mdpsolver"
    for name in ("garnet:states=100", "garnet:states=10000", "riverswim:states=1000"):
        mdp = optimist.make(name)
        np.testing.assert_allclose(optimist.solve(mdp).gain, _iteration(mdp), rtol=0, atol=2e-12)
        ours, plain = (
            seconds(functools.partial(solver, mdp), 7) for solver in (optimist.solve, _iteration)
        )
        yield name, 1e3 * ours, plain / ours, _mdpsolver(mdp) / ours


def grids() -> Table:
    """Seconds to solve a torus, on which a policy mixes slowly."""
    yield "size", "states", "seconds"
    for size in (100, 200, 316):
        mdp = optimist.make(f"torus:size={size}")
        yield size, mdp.states, seconds(functools.partial(optimist.solve, mdp), 1)


def _iteration(mdp: optimist.MDP) -> float:
    values = np.zeros(mdp.states)
    while True:
        worth = mdp.rewards + (mdp.transitions @ values).reshape(mdp.rewards.shape)
        best = functools.reduce(np.maximum, worth.T)  # much quicker than max over a short axis
        step, values = best - values, best - best[0]
        if np.ptp(step) < 2e-12:
            return float(step.min() + step.max()) / 2


def _mdpsolver(mdp: optimist.MDP) -> Any:
    """Its best method, without the time to load the model. Each must find our policy."""

    def nested(column: NDArray[Any]) -> list[Any]:
        rows = [row.tolist() for row in np.split(column, mdp.transitions.indptr[1:-1])]
        return [rows[pair : pair + mdp.actions] for pair in range(0, len(rows), mdp.actions)]

    return peers.ask(
        "mdpsolver",
        probabilities=nested(mdp.transitions.data),
        successors=nested(mdp.transitions.indices),
        rewards=mdp.rewards.tolist(),
        tolerance=2e-12,
        policy=optimist.solve(mdp).policy.tolist(),
    )
