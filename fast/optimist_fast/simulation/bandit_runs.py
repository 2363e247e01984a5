"""Set up the arrays of a bandit run, and drive its compiled loop."""

import numpy as np

from optimist_core.job import Job, Record
from optimist_fast.arrays import Indices, buffer
from optimist_fast.bandits.turns import Arms
from optimist_fast.learners import make_rule
from optimist_fast.simulation.bandit_loop import STEPS, UNUSED_BYTES, History, play, write_columns
from optimist_fast.simulation.sampling import NO_BYTES, empty_columns, make_outcome_table
from optimist_fast.simulation.score import no_score


class RunFactory:
    """What all runs of a job share."""

    def __init__(self, job: Job) -> None:
        self.job, self.outcome_table = job, make_outcome_table(job.mdp)
        self.actions = np.flatnonzero(job.mdp.available)
        self.columns = empty_columns(self.outcome_table, len(self.actions))
        write_columns(self.outcome_table, self.columns, self.actions)

    def start(self, index: int, traced: bool = False) -> "Run":
        return Run(self, index, traced)


class Run:
    def __init__(self, factory: RunFactory, index: int, traced: bool) -> None:
        job, count = factory.job, len(factory.actions)
        self.factory = factory
        self.streams = job.model_stream(index), job.learner_stream(index)
        self.rule = make_rule(job.algorithm, job.task)
        self.arms = Arms(buffer(count), buffer(count))
        self.history = History(
            buffer(3, np.int64),
            buffer(len(job.mdp.outcomes.pair), np.int64),
            buffer(job.task.horizon if traced else 0, np.uint32),
            buffer(1, np.bool_),
        )
        self.history.position[UNUSED_BYTES] = NO_BYTES

    @property
    def steps(self) -> int:
        return int(self.history.position[STEPS])

    @property
    def trace(self) -> Indices:
        return self.history.trace

    def abandon(self) -> None:
        self.history.abandon[0] = True

    def finish(self) -> Record:
        job, tables = self.factory.job, (self.factory.outcome_table, self.factory.columns)
        score = no_score(job)
        play(self.rule, self.arms, *tables, self.history, score, *self.streams)
        return Record(score.reward, score.pseudo_regret, job.mdp.visits(self.history.counts))
