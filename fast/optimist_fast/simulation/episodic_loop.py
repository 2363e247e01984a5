"""The one compiled loop of all episodic learners: plan, play until a count doubles, record."""

from numpy.random import Generator

from optimist_core.arrays import Integers
from optimist_fast.compiling import Abandoned, entry, inlined, kernel
from optimist_fast.episodic import EpisodicLearner, replan
from optimist_fast.simulation.sampling import OutcomeTable
from optimist_fast.simulation.score import Score, write_checkpoint
from optimist_fast.simulation.simulator import STEPS, SimulatorState, assign, play
from optimist_fast.statistics import Statistics, observe, share

STEPS_BETWEEN_LOOKS = 2**20
"""The most steps that a run plays before it checks whether it was abandoned."""


@entry
def advance(
    learner: EpisodicLearner,
    outcomes: OutcomeTable,
    simulator: SimulatorState,
    score: Score,
    learned: Integers,
    model_rng: Generator,
    learner_rng: Generator,
    pause: bool,
) -> bool:
    """Play to the horizon and return False; with `pause`, return True after each new plan.

    `learned` holds the part of `simulator.counts` that the learner has been given.
    """
    while score.passed[0] < len(score.times):
        if learner.plan.abandon[0]:
            raise Abandoned
        checkpoint = score.times[score.passed[0]]
        until = min(checkpoint, simulator.position[STEPS] + STEPS_BETWEEN_LOOKS)
        if not play(outcomes, simulator, learner.mixing_chance, model_rng, learner_rng, until):
            _observe_new_steps(learner.statistics, outcomes, simulator, learned)
            replan(learner, simulator.position[STEPS] + 1, learner_rng)
            _start_episode(learner, outcomes, simulator)
            if pause:
                return True
        elif until == checkpoint:
            write_checkpoint(score, simulator.counts)
    return False


@kernel
def _observe_new_steps(
    statistics: Statistics, outcomes: OutcomeTable, simulator: SimulatorState, learned: Integers
) -> None:
    for pair in simulator.pair:
        if pair < len(statistics.visits):
            for outcome in range(outcomes.first[pair], outcomes.first[pair + 1]):
                times = simulator.counts[outcome] - learned[outcome]
                if times > 0:
                    learned[outcome] += times
                    observe(statistics, pair, outcome, outcomes.unit_reward[outcome], times)
    share(statistics)


@inlined
def _start_episode(
    learner: EpisodicLearner, outcomes: OutcomeTable, simulator: SimulatorState
) -> None:
    statistics, states = learner.statistics, len(learner.plan.values)
    actions = len(statistics.visits) // states
    for column, action in enumerate(learner.plan.policy):
        pair = (column if column < states else column - states) * actions + action
        budget = max(1, int(learner.growth * statistics.visits[pair]))
        assign(outcomes, simulator, column, pair, statistics.leader[pair], budget)
