"""Give both twins one input, and require one answer."""

import contextlib
import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from optimist_core.algorithms.base import Algorithm
from optimist_core.algorithms.ucrl import UCRL3
from optimist_core.arrays import Floats
from optimist_core.errors import PlanningError
from optimist_fast.compiling import entry
from optimist_fast.episodic import EpisodicLearner
from optimist_fast.planners import noss
from optimist_fast.planners.evi import HANDOVERS, back_up
from optimist_fast.sets.box import Boxes
from optimist_fast.sets.plausible import fit, inner_maximum
from optimist_fast.sets.ranking import Ranking, rank_states
from optimist_fast.statistics import Statistics
from optimist_reference.learners import make_learner
from optimist_reference.planners.evi import Plan, PlausibleModels, Problem
from optimist_reference.planners.noss import HandedOverPlan, Noss
from optimist_reference.planners.scopt import MixedPlan
from optimist_verification.claim import Refuted, require, require_close
from optimist_verification.differential import conversion
from optimist_verification.differential.conversion import models_of, plan_of, run_at
from optimist_verification.differential.strategies import Snapshot

SOLVER_NOISE = 1e-12
"""How far the twins' inner maxima may differ, per state and per unit of the values' span."""


def noise_bound(values: Floats, sweeps: int = 1) -> float:
    """What the interval padding and the solver's tolerance may add up to, with a margin."""
    return SOLVER_NOISE * sweeps * len(values) * (1 + float(np.ptp(values)))


def same_sets(algorithm: Algorithm, snapshot: Snapshot) -> None:
    learner, problem = _fitted(algorithm, snapshot)
    conversion.require_same_models(models_of(learner), problem.models)


def fitted_models(algorithm: Algorithm, snapshot: Snapshot) -> PlausibleModels[Any]:
    return models_of(_fitted(algorithm, snapshot)[0])


def same_inner_maxima(algorithm: Algorithm, snapshot: Snapshot, sweeps: Sequence[Floats]) -> None:
    """Several value vectors in a row, as the fast twin carries its order from one to the next."""
    learner, problem = _fitted(algorithm, snapshot)
    for sweep, values in enumerate(sweeps):
        maxima = fast_maxima(learner, values, afresh=sweep == 0)
        expected = problem.models.transitions.maximum(values)
        require_close("inner maximum", maxima, expected, noise_bound(values))


def fast_maxima(learner: EpisodicLearner, values: Floats, afresh: bool = True) -> Floats:
    maxima, ranking = np.zeros(len(learner.statistics.visits)), learner.plan.ranking
    _rank(ranking, learner.statistics, values, afresh)
    _maximise(learner.models.transitions, learner.statistics, ranking, maxima)
    return maxima.reshape(len(values), -1)


def same_supports(snapshot: Snapshot, sweeps: Sequence[Floats]) -> None:
    """The planner stops growing a support once F(X) is settled. A copy grows it in full."""
    learner, problem = _fitted(UCRL3(), snapshot)
    reference, statistics, ranking = Noss(problem), learner.statistics, learner.plan.ranking
    seen, boxes = np.count_nonzero(snapshot.counts, axis=2), learner.models.transitions
    _restart(learner.planner, boxes, statistics, len(seen))
    grown = copy.deepcopy(learner.planner)
    grown.enough[:] = len(seen)
    kept = np.zeros(seen.size)
    for sweep, values in enumerate(sweeps):
        _rank(ranking, statistics, values, sweep == 0)
        expected, noise = reference.maximum(values), noise_bound(values)
        for planner in (learner.planner, grown):
            _select(planner, boxes, statistics, ranking, kept)
            require_close("F(X)", kept.reshape(seen.shape), expected, noise)
        sizes = np.minimum(seen + grown.extras.reshape(seen.shape), len(values))
        require_close("size of the support", sizes, reference.support(values).sum(axis=2))


def same_plan(algorithm: Algorithm, snapshot: Snapshot) -> Plan | None:
    """Returns the plan, or None if both planners gave up at the limit of sweeps."""
    run = run_at(algorithm, snapshot)
    reference = make_learner(algorithm, snapshot.task, run.job.learner_stream(0))
    problem = reference.problem(snapshot.statistics(), snapshot.time)
    expected: Plan | None = None
    with contextlib.suppress(PlanningError):
        expected = reference.solve(problem)
    try:
        next(run.episodes())
    except PlanningError:
        require(expected is None, "only the fast planner gave up")
        return None
    if expected is None:
        raise Refuted("only the reference planner gave up")
    plan, noise = plan_of(run.learner), noise_bound(expected.values, expected.sweeps)
    # A bonus can put the gains far above 1, and each sweep rounds at their size.
    noise += 8 * expected.sweeps * float(np.spacing(abs(expected.gains).max()))
    require_close("sweeps", plan.sweeps, expected.sweeps)
    handovers = run.learner.plan.tally[HANDOVERS]
    require_close("handovers", handovers, int(isinstance(expected, HandedOverPlan)))
    require_close("values", plan.values, expected.values, noise)
    require_close("gains", plan.gains, expected.gains, noise)
    require_close("policy", plan.policy, expected.policy)
    require(isinstance(plan, MixedPlan) == isinstance(expected, MixedPlan), "one plan is mixed")
    if isinstance(plan, MixedPlan) and isinstance(expected, MixedPlan):
        require_close("mixing action", np.asarray(plan.mixing_action), expected.mixing_action)
        require_close("its chance", np.asarray(plan.mixing_chance), expected.mixing_chance, 1e-9)
    return expected


def _fitted(algorithm: Algorithm, snapshot: Snapshot) -> tuple[EpisodicLearner, Problem[Any]]:
    # Through the loop that ships, allowed no sweep, which saves compiling a second entry.
    rules = snapshot.task.rules._replace(hand_over_after=0, max_sweeps=0)
    run = run_at(algorithm, snapshot.with_rules(rules))
    with contextlib.suppress(PlanningError):
        next(run.episodes())
    reference = make_learner(algorithm, snapshot.task, run.job.learner_stream(0))
    return run.learner, reference.problem(snapshot.statistics(), snapshot.time)


fit_sets = entry(fit)
_rank = entry(rank_states)
_restart = entry(noss.restart)


@entry
def _maximise(transitions: Any, statistics: Statistics, ranking: Ranking, maxima: Floats) -> None:
    for pair in range(len(maxima)):
        maxima[pair] = inner_maximum(transitions, statistics, ranking, pair)


@entry
def _select(
    planner: noss.Noss, boxes: Boxes, statistics: Statistics, ranking: Ranking, kept: Floats
) -> None:
    for pair in range(len(kept)):
        kept[pair] = back_up(planner, boxes, statistics, ranking, pair)
