"""The one compiled bandit loop: choose an arm, pull it while the rule stays, and record."""

from typing import Any, NamedTuple

from numpy.random import Generator

from optimist_core.arrays import Flags, Integers
from optimist_fast.arrays import Indices
from optimist_fast.bandits.turns import Arms, choose, stays
from optimist_fast.compiling import Abandoned, entry, kernel
from optimist_fast.simulation.sampling import Columns, OutcomeTable, draw, next_byte, write_column
from optimist_fast.simulation.score import Score, write_checkpoint

STEPS, ARM, UNUSED_BYTES = 0, 1, 2

WORK_BETWEEN_LOOKS = 2**20
"""Steps times arms between two checks for an abandoned run, as a step may read every arm."""


class History(NamedTuple):
    position: Integers  # STEPS played, the last ARM, and the UNUSED_BYTES of the last draw
    counts: Integers  # of each outcome
    trace: Indices  # the outcome of each step, or empty
    abandon: Flags  # [1]


@entry
def write_columns(outcomes: OutcomeTable, columns: Columns, actions: Integers) -> None:
    for arm, action in enumerate(actions):
        write_column(outcomes, columns, arm, action)


@entry
def play(
    rule: Any,
    arms: Arms,
    outcomes: OutcomeTable,
    columns: Columns,
    history: History,
    score: Score,
    model_rng: Generator,
    learner_rng: Generator,
) -> None:
    """Play to the horizon."""
    for checkpoint in score.times:
        while history.position[STEPS] < checkpoint:
            if history.abandon[0]:
                raise Abandoned
            look = history.position[STEPS] + 1 + WORK_BETWEEN_LOOKS // len(arms.pulls)
            until = min(checkpoint, look)
            _take_turns(rule, arms, outcomes, columns, history, until, model_rng, learner_rng)
        write_checkpoint(score, history.counts)


@kernel
def _take_turns(
    rule: Any,
    arms: Arms,
    outcomes: OutcomeTable,
    columns: Columns,
    history: History,
    until: int,
    model_rng: Generator,
    learner_rng: Generator,
) -> None:
    position = history.position
    steps, arm, unused = position[STEPS], position[ARM], position[UNUSED_BYTES]
    while steps < until:
        turn = choose(rule, arms, arm, steps + 1, learner_rng)
        arm, last, staying = turn.arm, min(turn.last, until), True
        total, pulls = arms.totals[arm], arms.pulls[arm]
        while staying and steps < last:
            byte, unused = next_byte(unused, model_rng)
            outcome, _ = draw(outcomes, columns, arm, byte, model_rng)
            history.counts[outcome] += 1
            if len(history.trace):
                history.trace[steps] = outcome
            reward = outcomes.unit_reward[outcome]
            total, pulls, steps = total + reward, pulls + 1, steps + 1
            staying = stays(rule, turn, reward, total, pulls, learner_rng)
        arms.totals[arm], arms.pulls[arm] = total, pulls
    position[STEPS], position[ARM], position[UNUSED_BYTES] = steps, arm, unused
