"""Compare the counts of a path's steps with what the episode still allows, and play them."""

from typing import Any

from optimist_core.arrays import Floats, Integers
from optimist_fast.compiling import inlined, kernel
from optimist_fast.leaping.elimination import WORK, Chain
from optimist_fast.simulation.simulator import STATE, STEPS, SUM_LEFT, WEIGHTED, SimulatorState


@kernel
def room_for(
    chain: Chain, uses: Any, simulator: SimulatorState, last: int, plays: Floats
) -> tuple[float, float, float]:
    """How many times these `uses` fit, the plays that the tightest limit counts, and all plays.

    Each limit is taken half a play further, so whole uses fit the budgets and the `last` step just
    when the first number is above 1. The sum is only estimated. `plays` is zeros, for each leader.
    """
    length, weight, weighed = 0.0, 0.0, 0.0
    for step in range(chain.first_part[0]):
        plays[chain.parts[step]["leaving"]] += uses[step]
        length += uses[step]
    room, counted = (last - simulator.position[STEPS] + 0.5) / length, length
    for step in range(chain.first_part[0]):
        leader = chain.parts[step]["leaving"]
        played, plays[leader] = plays[leader], 0.0
        if simulator.budget[leader] + 0.5 < room * played:
            room, counted = (simulator.budget[leader] + 0.5) / played, played
        if simulator.limits[WEIGHTED]:
            weight += played * simulator.weight[leader]
            weighed += played * float(simulator.weight[leader]) ** 2
    if simulator.limits[SUM_LEFT] < room * weight:
        room, counted = simulator.limits[SUM_LEFT] / weight, weight**2 / weighed
    chain.sizes[WORK] += 2 * chain.first_part[0]
    return room, counted, length


@kernel
def play_if_it_fits(
    chain: Chain, uses: Integers, end: int, simulator: SimulatorState, last: int
) -> bool:
    """Play a path to the state `end`, unless it passes a budget or `last`, or completes the sum."""
    steps_left, sum_left = last - simulator.position[STEPS], simulator.limits[SUM_LEFT]
    chain.sizes[WORK] += 2 * chain.first_part[0]
    for step in range(chain.first_part[0]):
        leader, count = chain.parts[step]["leaving"], uses[step]
        weight = simulator.weight[leader] * simulator.limits[WEIGHTED]
        if count > min(steps_left, simulator.budget[leader]) or (
            weight and count > (sum_left - 1) // weight
        ):
            for earlier in range(step):
                simulator.budget[chain.parts[earlier]["leaving"]] += uses[earlier]
            return False
        simulator.budget[leader] -= count
        steps_left, sum_left = steps_left - count, sum_left - count * weight
    for step in range(chain.first_part[0]):
        simulator.counts[chain.parts[step]["entering"]] += uses[step]
    simulator.position[STEPS], simulator.position[STATE] = last - steps_left, end
    simulator.limits[SUM_LEFT] = sum_left
    return True


@inlined
def play_last_step(chain: Chain, step: int, simulator: SimulatorState) -> bool:
    """Of a step in time that did not fit: it completes the sum, or else its budget refuses it."""
    part = chain.parts[step]
    leader = part["leaving"]
    if simulator.budget[leader] == 0:
        return False
    simulator.budget[leader] -= 1
    simulator.limits[SUM_LEFT] -= simulator.weight[leader]
    simulator.counts[part["entering"]] += 1
    simulator.position[STEPS] += 1
    simulator.position[STATE] = chain.edges[part["edge"]]["target"]
    return True
