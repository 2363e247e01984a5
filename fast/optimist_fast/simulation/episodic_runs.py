"""Set up the arrays of an episodic run, and drive its compiled loop."""

from collections.abc import Iterator

import numpy as np

from optimist_core.job import Job, Record
from optimist_fast.arrays import Indices, buffer
from optimist_fast.episodic import EpisodicLearner
from optimist_fast.layout import make_layout
from optimist_fast.learners import make_learner
from optimist_fast.planners.evi import HANDOVERS, PLANS
from optimist_fast.simulation.continuous import start_continuum
from optimist_fast.simulation.episodic_loop import advance
from optimist_fast.simulation.sampling import empty_columns, make_outcome_table
from optimist_fast.simulation.score import no_score
from optimist_fast.simulation.simulator import STEPS, start_simulator


class RunFactory:
    """What all runs of a job share."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.outcome_table = make_outcome_table(job.mdp)
        self.layout = make_layout(job.mdp, job.task.colouring)

    def start(self, index: int, traced: bool = False) -> "Run":
        job = self.job
        return Run(self, make_learner(job.algorithm, job.task, self.layout), index, traced)


class Run:
    def __init__(
        self, factory: RunFactory, learner: EpisodicLearner, index: int, traced: bool
    ) -> None:
        job = self.job = factory.job
        self.outcome_table = factory.outcome_table
        self.streams = job.model_stream(index), job.learner_stream(index)
        self.learner = learner
        columns = len(learner.plan.policy)
        dynamics = (
            empty_columns(self.outcome_table, columns)
            if job.continuum is None
            else start_continuum(job.continuum, job.mdp.states, columns)
        )
        traced_steps = job.task.horizon if traced else 0
        self.simulator = start_simulator(job.mdp, dynamics, columns, traced_steps)
        self.score = no_score(job)
        self.learned = buffer(len(self.simulator.counts), np.int64)

    @property
    def steps(self) -> int:
        return int(self.simulator.position[STEPS])

    @property
    def trace(self) -> Indices:
        return self.simulator.trace

    def abandon(self) -> None:
        self.learner.plan.abandon[0] = True

    def episodes(self) -> Iterator[int]:
        """Play to the horizon, yielding each episode's first time as soon as it is planned."""
        while self._advance(pause=True):
            yield self.steps + 1

    def finish(self) -> Record:
        self._advance(pause=False)
        tally = self.learner.plan.tally
        return Record(
            self.score.reward,
            self.score.pseudo_regret,
            self.job.mdp.visits(self.simulator.counts),
            int(tally[PLANS]),
            int(tally[HANDOVERS]),
        )

    def _advance(self, pause: bool) -> bool:
        arrays = self.learner, self.outcome_table, self.simulator, self.score, self.learned
        return advance(*arrays, *self.streams, pause)
