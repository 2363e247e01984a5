"""Turn algorithms, a model and settings into jobs, refusing a run that would have no meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph

from optimist.custom.learners import OwnLearner, reference_run
from optimist.experiments.settings import Engine, Settings
from optimist_core.algorithms.base import Algorithm, Facts
from optimist_core.algorithms.span_bounded import UCCRL
from optimist_core.arrays import Integers
from optimist_core.continuous import ContinuousMDP
from optimist_core.errors import InputError
from optimist_core.job import Job
from optimist_core.mdp import MDP
from optimist_core.own_radius import OwnRadius
from optimist_core.solution import Solution
from optimist_fast.solvers.end_components import is_weakly_communicating
from optimist_fast.solvers.optimal import solve
from optimist_fast.solvers.structure import is_communicating

GAIN_TOLERANCE = 1e-11
"""Optimal gains count as one if they differ by less than this share of the spread of the rewards
that they average."""
ROUNDING = 64 * np.finfo(float).eps


@dataclass(frozen=True)
class Prepared:
    job: Job
    optimal_gain: float
    caveats: tuple[str, ...]


def prepare(
    algorithms: Sequence[Algorithm], model: MDP | ContinuousMDP, settings: Settings
) -> list[Prepared]:
    if isinstance(model, ContinuousMDP):
        return [_on_cells(algorithm, model, settings) for algorithm in algorithms]
    settings.require_room_for(model)
    # One yardstick for both engines, so that equal trajectories give equal regret to the last bit.
    solution, communicating = solve(model), is_communicating(model)
    weakly_communicating = communicating or is_weakly_communicating(model)
    if not weakly_communicating:
        _require_single_gain(model, solution)
    gain, times = float(solution.gain[model.start]), settings.checkpoints()
    facts = Facts(model, solution, communicating, settings.horizon, weakly_communicating)
    return [
        Prepared(
            Job(algorithm, model, solution.gaps, times, settings.delta, settings.seed),
            gain,
            tuple(algorithm.caveats(facts)),
        )
        for algorithm in algorithms
    ]


def require_playable(job: Job, engine: Engine) -> None:
    """Try out what the user wrote, before any algorithm has spent time."""
    algorithm = job.algorithm
    if isinstance(algorithm, OwnLearner):
        with reference_run(job, 0):
            pass
    elif isinstance(algorithm, OwnRadius):
        algorithm.probe(job.mdp.states, job.mdp.actions, job.task.horizon, job.delta)
        if engine == "fast":
            from optimist_fast.learners.own_radius import compiled

            compiled(algorithm, job.task)


def _on_cells(algorithm: Algorithm, model: ContinuousMDP, settings: Settings) -> Prepared:
    if not isinstance(algorithm, UCCRL):
        raise InputError(f"{algorithm} needs a finite model; on a continuous one use uccrl")
    caveats = tuple(algorithm.continuous_caveats(model))
    frame = model.frame(algorithm.cells_for(model, settings.horizon))
    settings.require_room_for(frame)
    unknown_gaps, times = np.full(frame.available.shape, np.nan), settings.checkpoints()
    job = Job(algorithm, frame, unknown_gaps, times, settings.delta, settings.seed, continuum=model)
    return Prepared(job, model.optimal_gain, caveats)


def _require_single_gain(mdp: MDP, solution: Solution) -> None:
    """Every optimal gain averages the rewards of the pairs that the best policy keeps playing."""
    pairs = np.arange(mdp.states) * mdp.actions + solution.policy
    states = _recurrent_states(mdp, pairs)
    gains, rewards = solution.gain[states], mdp.rewards.ravel()[pairs[states]]
    sizes = np.bincount(mdp.outcomes.pair, mdp.outcomes.probability * abs(mdp.outcomes.reward))
    tolerance = GAIN_TOLERANCE * np.ptp(rewards) + ROUNDING * sizes[pairs[states]].max()
    if min(np.ptp(gains), np.ptp(rewards)) > tolerance:
        worst, best = (
            mdp.state_labels[state] for state in states[[gains.argmin(), gains.argmax()]]
        )
        raise InputError(
            f"regret needs one optimal gain for all states, but state {worst!r} has "
            f"{gains.min():.15g} and state {best!r} has {gains.max():.15g}"
        )


def _recurrent_states(mdp: MDP, pairs: Integers) -> Integers:
    moves = mdp.transitions[pairs]
    moves.eliminate_zeros()
    _, component = csgraph.connected_components(moves, connection="strong")
    source, target = (component[states] for states in moves.nonzero())
    return np.flatnonzero(~np.isin(component, source[source != target]))
