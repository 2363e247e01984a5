"""Leap to the end of an episode, on a chain that has been reduced.

A path is drawn and played if it fits. One that does not fit holds the episode's end, and is never
drawn again, as that would favour short paths: it is split until the end is found. How long a path
is, and where it is split, changes the time that this takes and not the law.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from optimist_core.arrays import Floats, Integers
from optimist_fast.compiling import inlined, kernel
from optimist_fast.leaping.elimination import NONE, REMOVED, Chain, leaving_chance
from optimist_fast.leaping.limits import play_if_it_fits, play_last_step, room_for
from optimist_fast.leaping.paths import (
    MeanPath,
    Path,
    average_loop,
    draw_path,
    keep_one_side,
    split_path,
)
from optimist_fast.simulation.simulator import STATE, STEPS, SUM_LEFT, SimulatorState

LEAST_CAUTION, MOST_CAUTION = 2.0, 200.0


class Workspace(NamedTuple):
    whole: Path
    start: Path
    mean: MeanPath
    edges: Integers  # [3]: the whole path is each of these in turn,
    repeats: Integers  # this many times
    plays: Floats  # of each leader
    caution: Floats  # [1]: by how many standard deviations of a Poisson count a path aims short


@kernel
def leap(
    chain: Chain, work: Workspace, simulator: SimulatorState, last: int, near: int, rng: Generator
) -> bool:
    """Play until step `last`, the sum's limit, or an end that seems fewer than `near` steps away.

    Returns False if a budget ended the episode before that.
    """
    averaged, loops, room_before = NONE, 0, math.inf
    while simulator.position[STEPS] < last and simulator.limits[SUM_LEFT] > 0:
        state, aimed = simulator.position[STATE], False
        if chain.edges[state]["chance"] > 0:
            if averaged != state:
                average_loop(chain, state, work.mean)
                averaged, room_before = state, math.inf
            room, counted, length = room_for(chain, work.mean.uses, simulator, last, work.plays)
            if room * length < near:
                return True
            margin = work.caution[0] * math.sqrt((1 + 1 / counted) / room)
            # Rare long excursions can make the mean loop far longer than a typical one.
            stalled = room > 0.75 * room_before
            wanted = max(room, 8.0 * loops) if stalled else room * (1 - min(margin, 0.5))
            loops = int(max(1.0, min(wanted, last - simulator.position[STEPS])))
            room_before, aimed = room, margin < 0.5 and not stalled
        end = _draw_edges(chain, work, state, loops, rng)
        draw_path(chain, work.whole, rng)
        fitted = play_if_it_fits(chain, work.whole.uses, end, simulator, last)
        if aimed:
            caution = work.caution[0] * (0.99 if fitted else 1.5)
            work.caution[0] = min(max(caution, LEAST_CAUTION), MOST_CAUTION)
        if not fitted:
            return _play_to_the_end(chain, work, simulator, last, rng)
    return True


@inlined
def _draw_edges(chain: Chain, work: Workspace, state: int, loops: int, rng: Generator) -> int:
    """That many loops, or fewer and then an edge to another state. Returns the last state."""
    staying, leaving = chain.edges[state]["chance"], leaving_chance(chain, state)
    work.edges[0], work.edges[1], work.edges[2] = state, state, state
    work.repeats[0], work.repeats[1], work.repeats[2] = loops, 0, 0
    if leaving > 0:
        stay = rng.standard_exponential() / math.log1p(leaving / staying) if staying > 0 else 0.0
        if staying == 0 or stay < loops:
            edge, point = chain.states[state]["first_out"], rng.random() * leaving
            while point >= chain.edges[edge]["chance"] and chain.edges[edge]["next_out"] != NONE:
                point, edge = point - chain.edges[edge]["chance"], chain.edges[edge]["next_out"]
            work.edges[1], work.repeats[0], work.repeats[1] = edge, int(stay), 1
    _mark_pending(work)
    return int(chain.edges[work.edges[1]]["target"])


@inlined
def _mark_pending(work: Workspace) -> None:
    for place in range(3):
        work.whole.pending[work.edges[place]] += work.repeats[place]


@inlined
def _play_to_the_end(
    chain: Chain, work: Workspace, simulator: SimulatorState, last: int, rng: Generator
) -> bool:
    """Play as much of the whole path as fits. Returns False if a budget stopped it."""
    removals, repeats, repeats_before = chain.sizes[REMOVED], work.repeats, math.inf
    while simulator.position[STEPS] < last:
        place = 0 if repeats[0] else 1 if repeats[1] else 2
        edge, taken, total = work.edges[place], repeats[place], repeats[0] + repeats[1] + repeats[2]
        if total == 1:
            part, removals = _part_of(chain, work.whole, edge, removals)
            if removals < 0:
                return play_last_step(chain, part, simulator)
            work.edges[0], work.edges[1] = chain.parts[part]["entering"], chain.removed[removals]
            work.edges[2], repeats_before = chain.parts[part]["leaving"], math.inf
            repeats[0], repeats[1], repeats[2] = 1, work.whole.loops[removals], 1
            continue
        if taken == total:
            room, counted, _ = room_for(chain, work.whole.uses, simulator, last, work.plays)
            taken = total // 2 if total > 0.75 * repeats_before else _cut(total, room, counted)
            repeats_before = total
        _mark_pending(work)
        work.start.pending[edge] = taken
        split_path(chain, removals, work.whole, work.start, rng)
        end = chain.edges[edge]["target"]
        fitted = play_if_it_fits(chain, work.start.uses, end, simulator, last)
        keep_one_side(chain, removals, work.whole, work.start, not fitted)
        if fitted:
            repeats[place] -= taken
        else:
            repeats[0] = repeats[1] = repeats[2] = 0
            repeats[place] = taken
    return True


@inlined
def _cut(loops: int, room: float, counted: float) -> int:
    """Near the share `room`, but towards the middle, so that the end is in the shorter side."""
    side = max(0.0, min(room, 1 - room))
    side = min(0.5, side + 1.5 * math.sqrt(side * (1 / loops + 1 / counted)))
    shorter = min(loops // 2, 1 + int(side * loops))
    return shorter if room < 0.5 else loops - shorter


@inlined
def _part_of(chain: Chain, path: Path, edge: int, removals: int) -> tuple[int, int]:
    """The part that a path of one edge consists of, and its removal, which is −1 for a step."""
    part = chain.first_part[removals] - 1
    while path.uses[part] == 0 or chain.parts[part]["edge"] != edge:
        part -= 1
    while removals >= 0 and chain.first_part[removals] > part:
        removals -= 1
    return part, removals
