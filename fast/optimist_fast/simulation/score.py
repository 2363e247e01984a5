"""Rewards and pseudo-regret at the checkpoints, from the counts of the outcomes."""

from typing import NamedTuple

import numpy as np

from optimist_core.arrays import Floats, Integers
from optimist_core.job import Job
from optimist_fast.arrays import buffer
from optimist_fast.compiling import inlined


class Score(NamedTuple):
    times: Integers
    outcome_reward: Floats
    outcome_gap: Floats
    reward: Floats  # at each checkpoint
    pseudo_regret: Floats  # at each checkpoint
    passed: Integers  # [1], the number of checkpoints written


def no_score(job: Job) -> Score:
    outcomes, checkpoints = job.mdp.outcomes, len(job.times)
    gaps = job.gaps.ravel()[outcomes.pair]
    written = buffer(checkpoints), buffer(checkpoints), buffer(1, np.int64)
    return Score(job.times.copy(), outcomes.reward, gaps, *written)


@inlined
def write_checkpoint(score: Score, counts: Integers) -> None:
    """Record the totals of the next checkpoint, given how often each outcome has occurred."""
    reward = pseudo_regret = 0.0
    for outcome in range(len(counts)):
        reward += counts[outcome] * score.outcome_reward[outcome]
        pseudo_regret += counts[outcome] * score.outcome_gap[outcome]
    passed = score.passed[0]
    score.reward[passed], score.pseudo_regret[passed] = reward, pseudo_regret
    score.passed[0] += 1
