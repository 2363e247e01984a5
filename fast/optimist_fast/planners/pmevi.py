"""PMEVI: extended value iteration, mitigated and projected on a region of biases."""

import math
from typing import Any, NamedTuple

import numpy as np

from optimist_core.algorithms.pmevi import EMPTY_BELOW
from optimist_core.arrays import Flags, Floats
from optimist_fast.compiling import implements, inlined, kernel
from optimist_fast.planners.evi import Plan, at_time, back_up, evi, restrict, solve
from optimist_fast.planners.scopt import truncate
from optimist_fast.sets.plausible import PlausibleModels, inner_maximum
from optimist_fast.sets.ranking import Ranking
from optimist_fast.simulation.commutes import LEGS, REWARD, STEPS, Commutes
from optimist_fast.statistics import Statistics

TIME, LEAST_GAIN, BINDS = 0, 1, 2


class Pmevi(NamedTuple):
    cap: float  # c₀
    error_offset: float  # the numerator of d, less 2·B₀
    logarithm: float  # log(SAT/δ)
    scale: float
    commutes: Commutes
    prior: Floats  # [S, S]
    region: Floats  # [S, S], the tightest bound on h(s) − h(x)
    tied: Flags  # [S], whether a bound below the cap involves the state
    mitigation: Floats  # [pairs]
    centre: Floats  # [S], h₀
    scratch: Floats  # [S]
    state: Floats  # the episode's TIME, the LEAST_GAIN so far, and whether any state BINDS another


@implements(at_time, Pmevi)
def _at_time(planner: Pmevi, time: int) -> Pmevi:
    planner.state[TIME] = time
    return planner


@implements(solve, Pmevi)
def _solve(
    planner: Pmevi, models: PlausibleModels, statistics: Statistics, plan: Plan, precision: float
) -> None:
    totals = planner.commutes.totals
    regret = totals[STEPS] * planner.state[LEAST_GAIN] - totals[REWARD]
    error = planner.scale * (planner.error_offset + 2 * regret)
    if not _bound_region(planner, error):
        error = np.inf
        _bound_region(planner, error)
    _mitigate(planner, statistics, error)
    precision *= math.sqrt(math.log(max(2.0, planner.state[TIME])))
    evi(planner, models, statistics, plan, precision)
    gain = -np.inf
    for increment in plan.gains:
        gain = max(gain, increment)
    planner.state[LEAST_GAIN] = min(planner.state[LEAST_GAIN], gain)


@inlined
def _count(commutes: Commutes, state: int, other: int) -> float:
    return float(commutes.legs[state, other, LEGS] + commutes.legs[other, state, LEGS])


@inlined
def bias_difference(commutes: Commutes, state: int, other: int) -> float:
    """The estimate of h(state) − h(other)."""
    legs, gain = commutes.legs, commutes.totals[REWARD] / max(1.0, commutes.totals[STEPS])
    reward = legs[other, state, REWARD] - legs[state, other, REWARD]
    steps = legs[other, state, STEPS] - legs[state, other, STEPS]
    return float(reward - gain * steps) / max(1.0, _count(commutes, state, other))


@kernel
def _bound_region(planner: Pmevi, error: float) -> bool:
    """Write the region for an `error` times the count, and say whether it has a point."""
    region, states = planner.region, len(planner.region)
    planner.state[BINDS] = 0
    for state in range(states):
        planner.tied[state] = False
    for state in range(states):
        for other in range(states):
            bound = min(planner.cap, planner.prior[state, other])
            count = _count(planner.commutes, state, other)
            if count > 0:
                bound = min(bound, bias_difference(planner.commutes, state, other) + error / count)
            region[state, other] = 0.0 if state == other else bound
            if state != other and bound < planner.cap:
                planner.tied[state] = planner.tied[other] = True
                planner.state[BINDS] = 1
    for via in range(states):
        if planner.tied[via]:  # a way through any other state costs twice the cap
            for state in range(states):
                first = region[state, via]
                for other in range(states):
                    through = first + region[via, other]
                    bound = region[state, other]
                    region[state, other] = through if through < bound else bound
                if region[state, state] < EMPTY_BELOW:
                    return False
    return True


@kernel
def _mitigate(planner: Pmevi, statistics: Statistics, error: float) -> None:
    states = len(planner.centre)
    for state in range(states):
        planner.centre[state] = bias_difference(planner.commutes, state, 0)
    project(planner, planner.centre)
    for pair, visits in enumerate(statistics.visits):
        planner.mitigation[pair] = np.inf
        if visits > 0:
            state = pair // (len(statistics.visits) // states)
            variance = _variance_bound(planner, statistics, pair, state, error)
            rate = planner.logarithm / visits
            bound = math.sqrt(2 * rate * variance) + 3 * rate * planner.cap
            planner.mitigation[pair] = planner.scale * bound


@inlined
def _variance_bound(
    planner: Pmevi, statistics: Statistics, pair: int, state: int, error: float
) -> float:
    mean = total = 0.0
    for slot in range(statistics.first[pair], statistics.last_seen[pair]):
        entry = statistics.seen[slot]
        mean += statistics.samples[entry] * planner.centre[statistics.successor[entry]]
    mean /= statistics.visits[pair]
    for slot in range(statistics.first[pair], statistics.last_seen[pair]):
        entry = statistics.seen[slot]
        successor = statistics.successor[entry]
        term = (planner.centre[successor] - mean) ** 2
        if successor != state:
            count = _count(planner.commutes, state, successor)
            term += 8 * planner.cap * error / count if count > 0 else np.inf
        total += statistics.samples[entry] * term
    return float(total / statistics.visits[pair])


@implements(back_up, Pmevi)
def _back_up(
    planner: Pmevi, transitions: Any, statistics: Statistics, ranking: Ranking, pair: int
) -> float:
    best = inner_maximum(transitions, statistics, ranking, pair)
    if planner.mitigation[pair] >= best:  # the values are at least 0
        return best
    total = 0.0
    for slot in range(statistics.first[pair], statistics.last_seen[pair]):
        total += statistics.samples[statistics.seen[slot]] * ranking.values[ranking.place[slot]]
    return min(best, float(total / statistics.visits[pair] + planner.mitigation[pair]))


@implements(restrict, Pmevi)
def _restrict(planner: Pmevi, backed_up: Floats) -> None:
    project(planner, backed_up)


@inlined
def project(planner: Pmevi, values: Floats) -> None:
    """Lower `values` to the greatest point of the region that lies below them."""
    if not planner.state[BINDS]:
        truncate(values, planner.cap, planner.scratch)
        return
    for state in range(len(values)):
        planner.scratch[state] = values[state]
    for other in range(len(values)):
        for state in range(len(values)):
            ceiling = planner.scratch[other] + planner.region[state, other]
            values[state] = ceiling if ceiling < values[state] else values[state]
