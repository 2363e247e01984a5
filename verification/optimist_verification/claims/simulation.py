"""The simulator follows the model's law. Twins that shared a wrong sampler would still agree."""

import numpy as np

from optimist_core.arrays import Floats, Integers
from optimist_core.mdp import MDP
from optimist_fast.compiling import entry
from optimist_fast.simulation.sampling import OutcomeTable, empty_columns, make_outcome_table
from optimist_fast.simulation.simulator import SimulatorState, assign, play, start_simulator
from optimist_verification import manual
from optimist_verification.claim import Effort, claim, require
from optimist_verification.coverage.binomial import clopper_pearson

RISK = 1e-8
"""For each side of each frequency, which keeps a false alarm rarer than 1 in 100,000."""

# Rare outcomes first, last and in the middle, two edges within one value of a byte, and edges
# between two values.
AWKWARD_LAWS = np.array(
    [
        [1e-4, 0.3, 0.2999, 0.4],
        [0.5, 0.25, 0.25 - 1e-4, 1e-4],
        [1 / 3, 1e-4, 1e-3, 2 / 3 - 1.1e-3],
        [0.1, 0.4, 0.5, 0],
    ]
)


def awkward_chain() -> MDP:
    return MDP(AWKWARD_LAWS[:, np.newaxis], np.array([[0], [1], [0], [0.3]]), noise="bernoulli")


def fast_outcomes(mdp: MDP, steps: int, seed: int) -> Integers:
    """The outcome of each step of a model with one action."""
    outcome_table = make_outcome_table(mdp)
    simulator = start_simulator(mdp, empty_columns(outcome_table, mdp.states), mdp.states, steps)
    _wander(outcome_table, simulator, np.random.default_rng(seed))
    return simulator.trace.astype(np.int64)


@entry
def _wander(
    outcome_table: OutcomeTable, simulator: SimulatorState, rng: np.random.Generator
) -> None:
    for state in range(len(simulator.pair)):
        assign(outcome_table, simulator, state, state, state, len(simulator.trace))
    play(outcome_table, simulator, None, rng, rng, len(simulator.trace))


def require_frequencies(what: str, draws: Integers, law: Floats) -> None:
    for outcome, count in enumerate(np.bincount(draws, minlength=len(law))):
        low, high = clopper_pearson(count, len(draws), RISK)
        require(
            low <= law[outcome] <= high,
            f"{what}: outcome {outcome} came {count} times in {len(draws)}, "
            f"but has probability {law[outcome]:g}",
        )


def require_law(mdp: MDP, outcomes: Integers, visits: int) -> None:
    """The first `visits` plays of a pair are independent draws, so the bounds are exact."""
    for pair, first in enumerate(mdp.outcomes.first[:-1]):
        draws = outcomes[mdp.outcomes.pair[outcomes] == pair][:visits] - first
        require(len(draws) == visits, f"pair {pair} was played only {len(draws)} times")
        law = mdp.outcomes.probability[mdp.outcomes.pair == pair]
        require_frequencies(f"pair {pair}", draws, law)


@claim("The simulator follows the model's law", "sampled")
def law(effort: Effort) -> str:
    mdp, visits = awkward_chain(), effort.size(2 * 10**6, 10**7)
    require_law(mdp, fast_outcomes(mdp, 6 * visits, effort.seed), visits)
    return (
        f"{visits:,} draws from each of {mdp.states} laws, with probabilities down to 1e-4; "
        "exact binomial bounds"
    )


@claim("The simulator's steps are independent, though six share one random number", "sampled")
def independence(effort: Effort) -> str:
    law, groups = np.array([0.2, 0.3, 0.5]), effort.size(10**6, 10**7)
    mdp = MDP.from_outcomes([0] * 3, [0] * 3, [0] * 3, law, [0, 0.5, 1])
    width = manual.BYTES_PER_DRAW + 1  # so that groups start at every position within a draw
    draws = fast_outcomes(mdp, groups * width, effort.seed).reshape(groups, width)
    for lag in range(1, width):
        joint = draws[:, 0] * len(law) + draws[:, lag]
        require_frequencies(f"steps {lag} apart", joint, np.outer(law, law).ravel())
    return f"joint frequencies at lags 1 to {width - 1}, {groups:,} pairs each"
