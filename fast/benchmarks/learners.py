"""The learners' speed, in draws per step and against peers. Each function yields a table."""

import time

import numpy as np

import optimist
from optimist_core.algorithms import ALGORITHMS
from optimist_core.algorithms.base import Algorithm
from optimist_core.algorithms.span_bounded import UCCRL
from optimist_core.arrays import Floats
from optimist_core.continuous import ContinuousMDP

from . import Table, peers
from .clock import draws_per_step, seconds, seconds_per_run

RIVERS = ("riverswim:states=6", "riverswim:states=25")
FAMILY_MODELS = (
    "riverswim:states=25",
    "two-room:noise=bernoulli",
    "garnet:states=100,seed=11,noise=bernoulli",
    "riverswim:states=100",
)
PEER_MODELS = (*RIVERS, "four-room", "garnet:states=100")
PEER_NAMES = {
    "ucrl2": "UCRL2",
    "ucrl3": "UCRL3",
    "ucrl2b": "UCRL2B",
    "kl-ucrl": "KLUCRL",
    "psrl": "PSRL",
}


def core() -> Table:
    """Draws per step of UCRL2 and UCRL3."""
    yield "algorithm", "model", "16 runs of 1e7", "1 run of 1e8"
    for algorithm in ("ucrl2", "ucrl3"):
        for model in (*RIVERS, *(f"{river},variant=bourel" for river in RIVERS)):
            sizes = ((10**7, 16), (10**8, 1))
            yield algorithm, model, *(draws_per_step(algorithm, model, *size, 2) for size in sizes)


def cores() -> Table:
    """Two threads against one, by the wall clock, for 32 runs of 1e7 steps."""
    yield "algorithm", "model", "speed-up", "same numbers"
    for algorithm in ("ucrl2", "ucrl3"):
        for model in RIVERS:
            (one, regret), (two, again) = (_on_threads(algorithm, model, jobs) for jobs in (1, 2))
            yield algorithm, model, one / two, np.array_equal(regret, again)


def _on_threads(algorithm: str, model: str, jobs: int) -> tuple[float, Floats]:
    def work() -> Floats:
        return optimist.run(algorithm, model, 10**7, 32, jobs=jobs).regret

    regret = work()
    return seconds(work, 3, time.perf_counter), regret


def family() -> Table:
    """Draws per step for one run of 1e8 steps. A span bound is the true span.

    A learner with dynamic episodes plans about √T times, and is left to `short_runs`.
    """
    yield "algorithm", *FAMILY_MODELS
    for name, kind in ALGORITHMS.items():
        if kind.episodic and not (kind.continuous or kind.dynamic_episodes):
            yield name, *(_long_runs(kind, optimist.make(model)) for model in FAMILY_MODELS)


def _long_runs(kind: type[Algorithm], mdp: optimist.MDP) -> float:
    options = {"span": np.ptp(optimist.solve(mdp).bias)} if "span" in kind.model_fields else {}
    return draws_per_step(kind(**options), mdp, 10**8, 1, repeat=1)


def short_runs() -> Table:
    """Milliseconds for each run, where setting up or planning takes most of the time."""
    yield "algorithm", "model", "T", "ms"
    for algorithm, model, horizon, runs in (
        ("ucrl2", "riverswim", 100, 10_000),
        ("psrl", "garnet:states=100", 10**6, 2),
        ("psrl", "riverswim:states=100", 10**6, 2),
        ("tsde", "garnet:states=100", 10**6, 1),
    ):
        each = seconds_per_run(algorithm, optimist.make(model), horizon, runs, repeat=1)
        yield algorithm, model, f"{horizon:,}", 1e3 * each


def continuous() -> Table:
    """Draws per step of UCCRL for 2 runs of 1e8 steps."""
    yield "model", "draws"
    for name in ("tilt", "window"):
        model: object = optimist.make(name)
        assert isinstance(model, ContinuousMDP)
        assert model.bias_span is not None
        yield name, draws_per_step(UCCRL(span=model.bias_span), model, 10**8, 2, repeat=1)


def against_statisticalrl() -> Table:
    """Times faster than statisticalrl-learners 2.2507.

    Ours is the mean of 8 runs. The peer makes one, and is stopped after 1200 times our time at
    1e6 (2 minutes for UCRL2 and UCRL3 on RiverSwim); ">" marks a run that it did not finish.
    """
    horizons = (10**5, 10**6)
    yield "algorithm", "model", "ours at 1e6, ms", "T = 1e5", "T = 1e6"
    for algorithm, name in PEER_NAMES.items():
        for model in PEER_MODELS:
            mdp = optimist.make(model)
            ours = [seconds_per_run(algorithm, mdp, horizon, 8) for horizon in horizons]
            headline = model in RIVERS and algorithm in ("ucrl2", "ucrl3")
            allowance = 120 if headline else 1200 * ours[-1]
            theirs = peers.ask(
                "statisticalrl",
                name=name,
                transitions=mdp.transitions.toarray().reshape(*mdp.rewards.shape, -1).tolist(),
                rewards=mdp.rewards.tolist(),
                horizons=horizons,
                allowance=allowance,
            )
            ratios = (_ratio(*both, allowance) for both in zip(theirs, ours, strict=True))
            yield algorithm, model, 1e3 * ours[-1], *ratios


def _ratio(theirs: float | None, ours: float, allowance: float) -> str:
    return f"> {allowance / ours:,.0f}" if theirs is None else f"{theirs / ours:,.0f}"


def bandits() -> Table:
    """Draws per step at T = 1e7 (1e6 where marked *).

    Even means lie in [0.1, 0.9], and rare ones in [0.001, 0.01].
    """
    spans = {"even": (0.1, 0.9), "rare": (0.001, 0.01)}
    models = {
        f"{arms} {kind}": optimist.bandit(means=np.linspace(*span, arms).tolist())
        for kind, span in spans.items()
        for arms in (10, 100)
    }
    yield "rule", *models
    for name, kind in ALGORITHMS.items():
        if kind.bandit:
            slow = name in ("kl-ucb", "thompson")
            horizon, label = (10**6, f"{name}*") if slow else (10**7, name)
            yield label, *(draws_per_step(name, mdp, horizon, 2, 1) for mdp in models.values())


def against_smpybandits() -> Table:
    """KL-UCB, times faster than SMPyBandits 0.9.7 with its numba on, at T = 1e6."""
    yield "arms", "ours, ms", "times faster"
    for arms in (10, 100):
        means = np.linspace(0.1, 0.9, arms).tolist()
        ours = seconds_per_run("kl-ucb:c=0", optimist.bandit(means=means), 10**6, 4)
        (theirs,) = peers.ask("smpybandits", means=means, horizons=[10**6], allowance=120)
        yield arms, 1e3 * ours, _ratio(theirs, ours, 120)
