"""Run a reference learner against a model."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from optimist_core.arrays import Floats
from optimist_core.job import Job, Progress, Record
from optimist_reference.simulator import ContinuousSimulator, Simulator


class Agent(Protocol):
    def reset(self, state: int) -> object:
        """Forget everything, and start in `state`."""

    def play(self, state: int) -> int:
        """Choose an action."""

    def update(self, state: int, action: int, reward: float, next_state: int) -> object:
        """Learn from one step."""


class Run:
    def __init__(self, job: Job, index: int, learner: Agent | None = None) -> None:
        self.job, rng = job, job.model_stream(index)
        self.simulator = (
            Simulator(job.mdp, rng)
            if job.continuum is None
            else ContinuousSimulator(job.continuum, job.mdp, rng)
        )
        if learner is None:
            from optimist_reference.learners import make_learner  # it loads cvxpy

            learner = make_learner(job.algorithm, job.task, job.learner_stream(index))
        self.learner: Agent = learner
        self.learner.reset(self.simulator.state)

    def play(self, steps: int) -> Iterator[tuple[int, int, float, int]]:
        """Yield the state, action, reward and next state of each step."""
        for _ in range(steps):
            state = self.simulator.state
            action = self.learner.play(state)
            reward, next_state = self.simulator.step(action)
            self.learner.update(state, action, reward, next_state)
            yield state, action, reward, next_state

    def finish(self, progress: Progress) -> Record:
        """Play to the horizon, and record the totals at each checkpoint."""
        outcomes = self.job.mdp.outcomes
        rewards, pseudo_regret = [], []
        for steps in np.diff(self.job.times, prepend=0):
            for _ in self.play(steps):
                progress(1)
            rewards.append(self._total(outcomes.reward))
            pseudo_regret.append(self._total(self.job.gaps.ravel()[outcomes.pair]))
        return Record(
            np.array(rewards),
            np.array(pseudo_regret),
            self.job.mdp.visits(self.simulator.counts),
            getattr(self.learner, "episodes", 0),
            getattr(self.learner, "handovers", 0),
        )

    def _total(self, per_outcome: Floats) -> float:
        # From counts, so that rounding does not grow with the horizon, and in a fixed order
        # (which `sum` does not promise), so that equal trajectories give equal bits.
        return float(np.cumsum(self.simulator.counts * per_outcome)[-1])


def run_all(job: Job, indices: Sequence[int], jobs: int | None, progress: Progress) -> list[Record]:
    """The reference plays its runs one after another, whatever `jobs` is."""
    return [Run(job, index).finish(progress) for index in indices]
