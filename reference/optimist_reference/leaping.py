"""Play an episode by its counts, with the law that stepping gives them.

States are removed one by one. At level k, the first k are gone, and an edge i → j stands for every
path from i to j through them. A path at the top level is drawn, and the states are put back in
reverse, with counts in place of sequences. If that passes a limit, the path is cut in two, given
its counts, until the last step that fits is found. It is never drawn again: that would favour the
paths that fit.

Tables are dense, and numpy's samplers keep the counts below 10^9.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from optimist_core.arrays import Floats, Integers
from optimist_core.mdp import MDP
from optimist_core.rounding import WHOLE_SUM


@dataclass(frozen=True)
class Limits:
    leader: Integers
    """Of each pair: the pair whose budget it uses."""
    budget: Integers
    longest: int
    weight: Integers
    """Of each pair, in units of 1/WHOLE_SUM. All are 0 if the episode has no sum."""


class Path(NamedTuple):
    through: Integers
    """[k, i, j]: how many edges i → j of level k + 1 pass through the state removed at level k."""
    loops: Integers
    """[k]: how often that state loops, in all those passages."""
    steps: Integers
    """How often each of the model's outcomes comes."""

    def without(self, start: "Path") -> "Path":
        return Path(*(whole - part for whole, part in zip(self, start, strict=True)))


class Episode:
    """`play` leaves the `counts` of the outcomes and the last `state`. The `policy` is [S, A]."""

    def __init__(
        self, mdp: MDP, policy: Floats, limits: Limits, state: int, rng: np.random.Generator
    ) -> None:
        self.mdp, self.limits, self.state, self.rng = mdp, limits, state, rng
        outcomes = mdp.outcomes
        self.counts = np.zeros(len(outcomes.pair), dtype=np.int64)
        self.chance = policy.ravel()[outcomes.pair] * outcomes.probability
        self.source, self.target = outcomes.pair // mdp.actions, outcomes.next_state
        self._remove_states()

    def _remove_states(self) -> None:
        """All but the first state, and those in which a stay outlasts the episode on average."""
        P, duration = np.zeros((self.mdp.states, self.mdp.states)), np.ones(self.mdp.states)
        np.add.at(P, (self.source, self.target), self.chance)
        self.removed: list[tuple[int, float, Floats]] = []
        for x in range(self.mdp.states):
            others = np.arange(self.mdp.states) != x
            leaving = P[x, others].sum()
            if x != self.state and duration[x] <= leaving * self.limits.longest:
                via_x = np.outer(P[:, x] * others, P[x] * others / leaving)
                duration = duration + P[:, x] * duration[x] / leaving
                P = P * np.outer(others, others) + via_x
                share = np.divide(via_x, P, out=np.zeros_like(P), where=P > 0)
                self.removed.append((x, min(leaving, 1.0), share))
        self.top = P / np.maximum(P.sum(axis=1, keepdims=True), np.finfo(float).tiny)

    def play(self) -> None:
        """Loops at the current state, twice as many each time, or fewer and then an edge out."""
        most, going = 1, True
        while going:
            i = self.state
            exits = self.top[i] * (np.arange(self.mdp.states) != i)
            loops = self.rng.geometric(min(exits.sum(), 1)) - 1 if exits.any() else most
            going = self._draw_and_play(i, i, min(loops, most))
            if going and loops < most:
                j = self.rng.choice(len(exits), p=exits / exits.sum())
                going = self._draw_and_play(i, j, 1)
            most *= 2

    def _draw_and_play(self, i: int, j: int, n: int) -> bool:
        return self._play(self._draw(self._edges(i, j, n)), len(self.removed), i, j, n)

    def _play(self, path: Path, level: int, i: int, j: int, n: int) -> bool:
        """Play a path of n edges i → j as far as it fits. Returns whether all of it did."""
        if self._fits(path.steps):
            self.counts += path.steps
            self.state = j
            return True
        if n > 1:
            return self._play_in_turn(path, level, [(i, j, n // 2), (i, j, n - n // 2)])
        if level == 0:
            return False
        x, loops = self.removed[level - 1][0], path.loops[level - 1]
        if not path.through[level - 1, i, j]:
            return self._play(path, level - 1, i, j, 1)
        return self._play_in_turn(path, level - 1, [(i, x, 1), (x, x, loops), (x, j, 1)])

    def _play_in_turn(self, path: Path, level: int, pieces: list[tuple[int, int, int]]) -> bool:
        edges = np.sum([self._edges(*piece) for piece in pieces], axis=0)
        for piece in pieces:
            start = self._split(path, level, edges, self._edges(*piece))
            if not self._play(start, level, *piece):
                return False
            path, edges = path.without(start), edges - self._edges(*piece)
        return True

    def _fits(self, steps: Integers) -> bool:
        """The sum ends an episode only after the step that completes it."""
        limits, total = self.limits, self.counts + steps
        pairs = self.mdp.outcomes.pair
        plays = np.bincount(limits.leader[pairs], total, len(limits.budget))
        weighed = total if steps.sum() > 1 else self.counts
        return bool(
            np.all(plays <= limits.budget)
            and total.sum() <= limits.longest
            and weighed.astype(object) @ limits.weight[pairs].astype(object) < WHOLE_SUM
        )

    def _draw(self, edges: Integers) -> Path:
        """What lies within so many edges of the top level."""
        path = self._empty_path()
        for k, (x, leaving, share) in reversed(list(enumerate(self.removed))):
            path.through[k] = self.rng.binomial(edges, share)
            if passages := path.through[k].sum():
                path.loops[k] = self.rng.negative_binomial(passages, leaving)
            edges = _put_back(edges, x, path.through[k], path.loops[k])
        for i, j in np.argwhere(edges):
            chance = self.chance * (self.source == i) * (self.target == j)
            own = np.flatnonzero(chance)
            path.steps[own] = self.rng.multinomial(edges[i, j], chance[own] / chance.sum())
        return path

    def _split(self, path: Path, level: int, edges: Integers, early: Integers) -> Path:
        """The part of a path that lies within the `early` ones of its `edges`.

        Given the counts, the edges i → j that pass through x are a uniform choice among all of
        them, and every spread of x's loops over its passages is as likely as any other.
        """
        start = self._empty_path()
        for k in reversed(range(level)):
            x, through = self.removed[k][0], path.through[k]
            start.through[k] = self.rng.hypergeometric(through, edges - through, early)
            before, after = start.through[k].sum(), (through - start.through[k]).sum()
            share = self.rng.beta(before, after) if before and after else float(before > 0)
            start.loops[k] = self.rng.binomial(path.loops[k], share)
            edges = _put_back(edges, x, through, path.loops[k])
            early = _put_back(early, x, start.through[k], start.loops[k])
        for i, j in np.argwhere(early):
            own = (self.source == i) & (self.target == j)
            start.steps[own] = self.rng.multivariate_hypergeometric(path.steps[own], early[i, j])
        return start

    def _edges(self, i: int, j: int, n: int) -> Integers:
        edges = np.zeros(self.top.shape, dtype=np.int64)
        edges[i, j] = n
        return edges

    def _empty_path(self) -> Path:
        shapes = (len(self.removed), *self.top.shape), len(self.removed), len(self.counts)
        return Path(*(np.zeros(shape, dtype=np.int64) for shape in shapes))


def _put_back(edges: Integers, x: int, through: Integers, loops: int) -> Integers:
    """The edges one level down: each passage i → j through x becomes i → x and x → j."""
    below = edges - through
    below[:, x] += through.sum(axis=1)
    below[x, :] += through.sum(axis=0)
    below[x, x] += loops
    return below
