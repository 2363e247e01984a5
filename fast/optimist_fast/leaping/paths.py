"""A path known only by its counts: draw one, or split off its beginning.

Both put the removed states back, the last first. An edge's count is shared out among its parts,
the last first, and its earliest part takes what is left. So `pending` ends as it began, all zero.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from optimist_core.arrays import Floats, Integers
from optimist_fast.arrays import buffer
from optimist_fast.compiling import kernel
from optimist_fast.leaping.elimination import REMOVED, WORK, Chain
from optimist_fast.leaping.samplers import (
    beta_binomial,
    binomial,
    hypergeometric,
    negative_binomial,
)

WORK_PER_DRAW, WORK_PER_SPLIT = 20, 40


class Path(NamedTuple):
    pending: Integers  # of each edge: uses that are not yet shared out
    uses: Integers  # of each part
    loops: Integers  # of each removal


class MeanPath(NamedTuple):
    pending: Floats
    uses: Floats  # of each step


def empty_path(chain: Chain) -> Path:
    return Path(*(buffer(len(like), np.int64) for like in (chain.edges, chain.parts, chain.states)))


@kernel
def draw_path(chain: Chain, path: Path, rng: Generator) -> None:
    """Draw what lies within the edges that are `pending`."""
    pending, draws = path.pending, 0
    for removal in range(chain.sizes[REMOVED] - 1, -2, -1):
        passages, first = 0, chain.first_part[removal] if removal >= 0 else 0
        for index in range(chain.first_part[removal + 1] - 1, first - 1, -1):
            part = chain.parts[index]
            uses = pending[part["edge"]]
            if uses and part["earlier"]:
                uses, draws = binomial(uses, part["chance"], part["earlier"], rng), draws + 1
            path.uses[index] = uses
            pending[part["edge"]] -= uses
            if uses and removal >= 0:
                pending[part["entering"]] += uses
                pending[part["leaving"]] += uses
                passages += uses
        if removal >= 0:
            path.loops[removal] = negative_binomial(passages, chain.loop_odds[removal], rng)
            pending[chain.removed[removal]] = path.loops[removal]
            draws += 2 * (passages > 0)
    chain.sizes[WORK] += WORK_PER_DRAW * draws + chain.first_part[chain.sizes[REMOVED]]


@kernel
def split_path(chain: Chain, removals: int, whole: Path, start: Path, rng: Generator) -> None:
    """Draw the counts of a path's `start`, given those of the `whole`.

    The edges of each are `pending`, and pass only through the first `removals` removed states.
    Given the counts, every order of an edge's parts is as likely as any other, and so is every
    spread of a state's loops over its passages.
    """
    draws = 0
    for removal in range(removals - 1, -2, -1):
        passages, early_passages = 0, 0
        first = chain.first_part[removal] if removal >= 0 else 0
        for index in range(chain.first_part[removal + 1] - 1, first - 1, -1):
            uses, early = whole.uses[index], 0
            if uses:
                part = chain.parts[index]
                edge = part["edge"]
                early = hypergeometric(uses, whole.pending[edge], start.pending[edge], rng)
                draws += uses < whole.pending[edge]
                whole.pending[edge] -= uses
                start.pending[edge] -= early
                if removal >= 0:
                    for within in (part["entering"], part["leaving"]):
                        whole.pending[within] += uses
                        start.pending[within] += early
                    passages, early_passages = passages + uses, early_passages + early
            start.uses[index] = early
        if removal >= 0:
            loops, state = whole.loops[removal], chain.removed[removal]
            early = beta_binomial(loops, early_passages, passages - early_passages, rng)
            start.loops[removal], start.pending[state], whole.pending[state] = early, early, loops
            draws += loops > 0
    chain.sizes[WORK] += WORK_PER_SPLIT * draws + chain.first_part[removals]


@kernel
def keep_one_side(chain: Chain, removals: int, whole: Path, start: Path, the_start: bool) -> None:
    """Make `whole` its `start`, or else the rest."""
    for index in range(chain.first_part[removals]):
        early = start.uses[index]
        whole.uses[index] = early if the_start else whole.uses[index] - early
    for removal in range(removals):
        early = start.loops[removal]
        whole.loops[removal] = early if the_start else whole.loops[removal] - early


@kernel
def average_loop(chain: Chain, state: int, mean: MeanPath) -> None:
    """The mean uses of each step in one loop of a state that was kept."""
    pending = mean.pending
    pending[state] = 1.0
    for removal in range(chain.sizes[REMOVED] - 1, -2, -1):
        passages, first = 0.0, chain.first_part[removal] if removal >= 0 else 0
        for index in range(chain.first_part[removal + 1] - 1, first - 1, -1):
            part = chain.parts[index]
            count, chance = pending[part["edge"]], part["chance"] + part["earlier"]
            uses = count * (part["chance"] / chance)
            pending[part["edge"]] = count * (part["earlier"] / chance)
            if removal >= 0:
                pending[part["entering"]] += uses
                pending[part["leaving"]] += uses
                passages += uses
            else:
                mean.uses[index] = uses
        if removal >= 0:
            pending[chain.removed[removal]] = passages * chain.loop_odds[removal]
    chain.sizes[WORK] += 2 * chain.first_part[chain.sizes[REMOVED]]
