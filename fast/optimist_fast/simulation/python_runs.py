"""Step a user's learner that only Python can run. Nothing here is compiled.

The draws are those of `sampling`, with a bisection in place of its table.
"""

import itertools
import math
import operator
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from optimist_core.job import Job, Progress, Record

BYTE_VALUES, BYTES_PER_DRAW = 256, 6
DRAWS_AT_ONCE, STEPS_BETWEEN_REPORTS = 2**10, 2**12

Law = tuple[list[float], list[tuple[int, float, int]]]
"""A pair's cumulative probabilities times 256, and its outcomes with reward and next state."""
Check = Callable[[Any, int], int]
"""The action that `play` returned in a state. It raises unless that is available."""


class Run:
    def __init__(self, job: Job, index: int, learner: Any, checked: Check) -> None:
        self.job, self.learner, self.checked = job, learner, checked
        rng = job.model_stream(index)
        blocks = iter(lambda: rng.random(DRAWS_AT_ONCE).tolist(), None)
        self.uniforms: Iterator[float] = itertools.chain.from_iterable(blocks)
        scale = float(BYTE_VALUES**BYTES_PER_DRAW)
        self.bytes = itertools.chain.from_iterable(
            int(uniform * scale).to_bytes(BYTES_PER_DRAW, "little") for uniform in self.uniforms
        )
        self.laws: list[dict[int, Law]] = [{} for _ in range(job.mdp.states)]
        self.counts = [0] * len(job.mdp.outcomes.pair)
        self.state = job.mdp.start
        learner.reset(self.state)

    def finish(self, progress: Progress) -> Record:
        job, outcomes = self.job, self.job.mdp.outcomes
        worth = np.array([outcomes.reward, job.gaps.ravel()[outcomes.pair]])
        totals = []
        for left in np.diff(job.times, prepend=0).tolist():
            while steps := min(left, STEPS_BETWEEN_REPORTS):
                self.play(steps)
                progress(steps)
                left -= steps
            totals.append(np.cumsum(worth * self.counts, axis=1)[:, -1].copy())
        reward, pseudo_regret = np.transpose(totals)
        return Record(reward, pseudo_regret, job.mdp.visits(np.array(self.counts)))

    def play(self, steps: int) -> None:
        learner, whole = self.learner, operator.index
        state, laws, counts = self.state, self.laws, self.counts
        for byte in itertools.islice(self.bytes, steps):
            answer = learner.play(state)
            try:
                action = whole(answer)
                edges, outcomes = laws[state][action]
            except (TypeError, KeyError):
                edges, outcomes = self._first_play(state, answer)
            found = bisect_right(edges, byte)
            if edges[found] - byte < 1.0:
                within_byte = next(self.uniforms)
                while edges[found] - byte <= within_byte:
                    found += 1
            outcome, reward, next_state = outcomes[found]
            counts[outcome] += 1
            learner.update(state, action, reward, next_state)
            state = next_state
        self.state = state

    def _first_play(self, state: int, answer: Any) -> Law:
        mdp, outcomes = self.job.mdp, self.job.mdp.outcomes
        action = self.checked(answer, state)
        pair = state * mdp.actions + action
        own = slice(*outcomes.first[pair : pair + 2])
        edges = np.cumsum(outcomes.probability[own] * BYTE_VALUES)[:-1].tolist()
        columns = outcomes.reward[own].tolist(), outcomes.next_state[own].tolist()
        law = [*edges, math.inf], list(zip(range(own.start, own.stop), *columns, strict=True))
        self.laws[state][action] = law
        return law
