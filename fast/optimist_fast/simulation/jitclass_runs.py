"""Step a user's jitclass inside a compiled loop, which numba compiles anew for each class."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from optimist_core.arrays import Flags
from optimist_core.job import Job, Progress, Record
from optimist_fast.compiling import entry
from optimist_fast.compiling.uncounted import uncounted
from optimist_fast.simulation.sampling import (
    OutcomeTable,
    Score,
    draw,
    empty_columns,
    make_outcome_table,
    next_byte,
    no_score,
    write_checkpoint,
)
from optimist_fast.simulation.simulator import (
    STATE,
    STEPS,
    UNUSED_BYTES,
    SimulatorState,
    prepare,
    start_simulator,
)

STEPS_PER_CALL = 2**18
"""Python sees Ctrl-C only between calls."""


class Run:
    """`checked` raises for an action that is not available in a state."""

    def __init__(
        self, job: Job, index: int, learner: Any, checked: Callable[[Any, int], int]
    ) -> None:
        self.job, self.learner, self.checked = job, learner, checked
        self.outcome_table, self.rng = make_outcome_table(job.mdp), job.model_stream(index)
        pairs = job.mdp.available.size
        columns = empty_columns(self.outcome_table, pairs)
        self.simulator, self.score = start_simulator(job.mdp, columns, pairs, 0), no_score(job)
        self.counts, self.available = self.simulator.counts, job.mdp.available.copy()
        _write_columns(self.outcome_table, self.simulator)
        learner.reset(job.mdp.start)
        self.play(0)  # compiles

    def play(self, steps: int) -> None:
        position = self.simulator.position
        until = position[STEPS] + steps
        arrays = self.outcome_table, self.simulator, self.score, self.available
        action = _advance(self.learner, *arrays, self.rng, until)
        if position[STEPS] < until:
            self.checked(action, int(position[STATE]))

    def finish(self, progress: Progress) -> Record:
        left = self.job.task.horizon
        while steps := min(left, STEPS_PER_CALL):
            self.play(steps)
            progress(steps)
            left -= steps
        return Record(self.score.reward, self.score.pseudo_regret, self.job.mdp.visits(self.counts))


@entry
def _write_columns(outcomes: OutcomeTable, simulator: SimulatorState) -> None:
    for pair in range(len(simulator.pair)):
        prepare(simulator.dynamics, outcomes, pair, pair)


@uncounted
def _advance(
    learner: Any,
    outcomes: OutcomeTable,
    simulator: SimulatorState,
    score: Score,
    available: Flags,
    rng: Generator,
    until: int,
) -> int:
    """Play until `until` steps in all, or else return the first action that is not available."""
    position, counts, columns = simulator.position, simulator.counts, simulator.dynamics
    steps, unused = position[STEPS], position[UNUSED_BYTES]
    here = np.uint32(position[STATE])  # unsigned, so that the learner's indexing need not wrap
    actions, rewards = available.shape[1], score.outcome_reward
    while steps < until:
        checkpoint = score.times[score.passed[0]]
        for step in range(steps, min(checkpoint, until)):
            state = np.int64(here)
            action = np.int64(learner.play(state))
            if not (0 <= action < actions and available[np.uint64(state), np.uint64(action)]):
                position[STEPS], position[STATE] = step, state
                return int(action)
            byte, unused = next_byte(unused, rng)
            pair: Any = np.uint32(state * actions + action)
            outcome, here = draw(outcomes, columns, pair, byte, rng)
            counts[outcome] += 1
            learner.update(state, action, rewards[outcome], np.int64(here))
        steps = min(checkpoint, until)
        if steps == checkpoint:
            write_checkpoint(score, counts)
    position[STEPS], position[STATE], position[UNUSED_BYTES] = steps, here, unused
    return 0
