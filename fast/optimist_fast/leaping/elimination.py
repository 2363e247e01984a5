"""Remove states from a policy's chain, and remember how to put them back.

An *edge* i → j stands for all paths from i to j through removed states. It is a sum of *parts*. A
part is one step of the model, or else a passage through a removed state x: an edge i → x, any
number of x's loops, and an edge x → j. Edge number s is the loop of state s. Nothing is subtracted,
so small probabilities keep their digits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from optimist_core.arrays import Floats, Integers
from optimist_fast.arrays import buffer, signed
from optimist_fast.compiling import inlined, kernel
from optimist_fast.simulation.sampling import BYTE_VALUES, OutcomeTable
from optimist_fast.simulation.simulator import STATE, SimulatorState

EDGES, PARTS, REMOVED, WORK = 0, 1, 2, 3
UNREACHED, PRESENT, GONE = 0, 1, 2
NONE = -1

NEGLIGIBLE = 1e-300
"""A passage less likely than this is dropped, before its chance underflows."""
WORK_PER_PART, WORK_PER_VISIT = 6, 2
"""Work is counted in the time of one plain step."""

STATE_FIELDS = np.dtype(
    [(name, np.int32) for name in ("status", "first_out", "first_in", "outs", "ins")]
    + [("edge_here", np.int32), ("changed_in", np.int64), ("duration", np.float64)]
)
"""`duration` is the mean number of steps in one edge out of the state, its loop included."""
EDGE_FIELDS = np.dtype(
    [(name, np.int32) for name in ("source", "target", "next_out", "next_in")]
    + [("chance", np.float64)]
)
PART_FIELDS = np.dtype(
    [("chance", np.float64), ("earlier", np.float64)]
    + [(name, np.int32) for name in ("edge", "entering", "leaving")],
    align=True,
)
"""`earlier` is the chance of the edge's earlier parts. A step has no edges within it, and keeps its
outcome in `entering` and its pair's leader in `leaving`."""


class Chain(NamedTuple):
    states: NDArray[np.void]
    edges: NDArray[np.void]
    parts: NDArray[np.void]  # the steps, and then the passages through each removed state
    waiting: Integers  # states that may yet be removed
    removed: Integers  # states, in the order of their removal
    first_part: Integers  # of each removal; the first entry is thus the number of steps
    loop_odds: Floats  # of each removal: of one more loop, against leaving
    sizes: Integers  # the EDGES, PARTS and states REMOVED, and the WORK done


class Choices(NamedTuple):
    """A policy: state s plays each of its `columns` with the matching `chance`."""

    columns: Integers  # [S, choices]
    chance: Floats


def empty_chain(states: int, parts: int) -> Chain:
    return Chain(
        buffer(states, STATE_FIELDS),
        buffer(states + parts, EDGE_FIELDS),
        buffer(parts, PART_FIELDS),
        buffer(states, np.int64),
        buffer(states, np.int64),
        buffer(states + 1, np.int64),
        buffer(states),
        buffer(4, np.int64),
    )


@kernel
def reduce_chain(
    chain: Chain,
    choices: Choices,
    outcomes: OutcomeTable,
    simulator: SimulatorState,
    steps_left: int,
    most_work: int,
) -> bool:
    """Keep the current state, and those in which a stay outlasts `steps_left` on average.

    Returns False if that takes more than `most_work`, or more parts than there is room for.
    """
    waiting = _add_steps(chain, choices, outcomes, simulator) - 1
    chain.waiting[0] = chain.waiting[waiting]  # the current state was the first
    chain.first_part[0], sweep = chain.sizes[PARTS], 0
    while waiting:
        least = len(chain.states) ** 2
        for place in range(waiting):
            least = min(least, _fill(chain, chain.waiting[place]))
        chain.sizes[WORK] += WORK_PER_VISIT * waiting
        sweep, listed, waiting = sweep + 1, waiting, 0
        for place in range(listed):
            state = chain.waiting[place]
            fill = _fill(chain, state)
            # No two neighbours go in one sweep, which keeps the nesting of passages shallow.
            if fill > max(4, least + least // 8) or chain.states[state]["changed_in"] == sweep:
                chain.waiting[waiting] = state
                waiting += 1
            elif chain.sizes[PARTS] + fill > len(chain.parts) or chain.sizes[WORK] > most_work:
                return False
            else:
                leaving = leaving_chance(chain, state)
                if chain.states[state]["duration"] <= leaving * steps_left:
                    _remove(chain, state, leaving, sweep)
    return True


@inlined
def _fill(chain: Chain, state: int) -> int:
    """The parts that its removal would add."""
    return int(np.int64(chain.states[state]["ins"]) * chain.states[state]["outs"])


@inlined
def _add_steps(
    chain: Chain, choices: Choices, outcomes: OutcomeTable, simulator: SimulatorState
) -> int:
    """Start from the model's own steps. Returns how many states can be reached."""
    for state in range(len(chain.states)):
        chain.states[state]["status"] = UNREACHED
    chain.sizes[EDGES], chain.sizes[PARTS], chain.sizes[REMOVED] = len(chain.states), 0, 0
    chain.sizes[WORK] = len(chain.states)
    _reach(chain, simulator.position[STATE], 0)
    reached, done = 1, 0
    while done < reached:
        state = chain.waiting[done]
        for choice in range(choices.columns.shape[1]):
            column = choices.columns[state, choice]
            pair, leader = simulator.pair[column], simulator.leader[column]
            for outcome in range(outcomes.first[pair], outcomes.first[pair + 1]):
                chance = choices.chance[state, choice] * outcomes.width[outcome] / BYTE_VALUES
                target = signed(outcomes.next_state[outcome])
                if chance > 0:
                    if chain.states[target]["status"] == UNREACHED:
                        _reach(chain, target, reached)
                        reached += 1
                    _add_part(chain, state, target, chance, outcome, leader)
        done += 1
    return reached


@inlined
def _reach(chain: Chain, state: int, place: int) -> None:
    fields, loop = chain.states[state], chain.edges[state]
    fields["status"], fields["first_out"], fields["first_in"] = PRESENT, NONE, NONE
    fields["outs"], fields["ins"], fields["changed_in"], fields["duration"] = 0, 0, 0, 1.0
    fields["edge_here"] = loop["source"] = loop["target"] = chain.waiting[place] = state
    loop["chance"] = 0.0


@inlined
def _add_part(
    chain: Chain, source: int, target: int, chance: float, entering: int, leaving: int
) -> None:
    """An existing edge from `source` to another `target` must be the latter's `edge_here`."""
    start, end = chain.states[source], chain.states[target]
    edge = source if source == target else end["edge_here"]
    if chain.edges[edge]["source"] != source:
        edge = chain.sizes[EDGES]
        chain.sizes[EDGES] += 1
        new = chain.edges[edge]
        new["source"], new["target"], new["chance"] = source, target, 0.0
        new["next_out"], new["next_in"] = start["first_out"], end["first_in"]
        start["first_out"] = end["first_in"] = end["edge_here"] = edge
        start["outs"] += 1
        end["ins"] += 1
    part = chain.parts[chain.sizes[PARTS]]
    part["edge"], part["entering"], part["leaving"] = edge, entering, leaving
    part["chance"], part["earlier"] = chance, chain.edges[edge]["chance"]
    chain.edges[edge]["chance"] += chance
    chain.sizes[PARTS] += 1
    chain.sizes[WORK] += WORK_PER_PART


@kernel
def leaving_chance(chain: Chain, state: int) -> float:
    """Of its edges to the other states that are present.

    On the way its list loses all other edges, and each target's `edge_here` is set to its own.
    """
    total, previous, edge = 0.0, NONE, signed(chain.states[state]["first_out"])
    while edge != NONE:
        fields = chain.edges[edge]
        if chain.states[fields["target"]]["status"] == PRESENT:
            chain.states[fields["target"]]["edge_here"] = edge
            total, previous = total + fields["chance"], edge
        elif previous == NONE:
            chain.states[state]["first_out"] = fields["next_out"]
        else:
            chain.edges[previous]["next_out"] = fields["next_out"]
        edge = fields["next_out"]
    chain.sizes[WORK] += WORK_PER_VISIT * chain.states[state]["outs"]
    return total


@inlined
def _remove(chain: Chain, state: int, leaving: float, sweep: int) -> None:
    fields = chain.states[state]
    fields["status"] = GONE
    into = fields["first_in"]
    while into != NONE:
        source, chance = signed(chain.edges[into]["source"]), chain.edges[into]["chance"]
        if chain.states[source]["status"] == PRESENT:
            leaving_chance(chain, source)
            chain.states[source]["outs"] -= 1
            chain.states[source]["changed_in"] = sweep
            chain.states[source]["duration"] += chance * fields["duration"] / leaving
            out = fields["first_out"]
            while out != NONE:
                passage = chance * (chain.edges[out]["chance"] / leaving)
                if passage > NEGLIGIBLE:
                    _add_part(chain, source, chain.edges[out]["target"], passage, into, out)
                out = chain.edges[out]["next_out"]
        into = chain.edges[into]["next_in"]
    out = fields["first_out"]
    while out != NONE:
        chain.states[chain.edges[out]["target"]]["ins"] -= 1
        out = chain.edges[out]["next_out"]
    removal = chain.sizes[REMOVED]
    chain.removed[removal], chain.loop_odds[removal] = state, chain.edges[state]["chance"] / leaving
    chain.first_part[removal + 1], chain.sizes[REMOVED] = chain.sizes[PARTS], removal + 1
