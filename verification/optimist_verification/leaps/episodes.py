"""Single episodes on given chains: their exact law, and the endings that each twin draws."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from optimist_core.arrays import Floats, Integers
from optimist_core.mdp import MDP
from optimist_core.rounding import WHOLE_SUM
from optimist_fast.arrays import signed
from optimist_fast.compiling import entry
from optimist_fast.leaping.elimination import reduce_chain
from optimist_fast.leaping.episodes import leap
from optimist_fast.leaping.pace import Leaping, start_leaping
from optimist_fast.simulation import simulator as stepper
from optimist_fast.simulation.sampling import OutcomeTable, empty_columns, make_outcome_table
from optimist_reference import leaping as reference

Ending = tuple[int, ...]
"""The count of each outcome, and then the last state. The counts add up to the stopping time."""


@dataclass(frozen=True)
class Setting:
    mdp: MDP
    policy: Floats
    limits: reference.Limits


def exact_law(setting: Setting) -> dict[Ending, float]:
    """Follow every path one step at a time, merging those with the same counts and state."""
    mdp, outcomes = setting.mdp, setting.mdp.outcomes
    law: dict[Ending, float] = defaultdict(float)
    under_way = {(*[0] * len(outcomes.pair), mdp.start): 1.0}
    while under_way:
        following: dict[Ending, float] = defaultdict(float)
        for so_far, chance in under_way.items():
            for action in np.flatnonzero(setting.policy[so_far[-1]]):
                pair = so_far[-1] * mdp.actions + int(action)
                chosen = chance * setting.policy[so_far[-1], action]
                if refuses(setting, so_far, pair):
                    law[so_far] += chosen
                    continue
                for outcome in range(*outcomes.first[pair : pair + 2]):
                    after = [*so_far[:-1], int(outcomes.next_state[outcome])]
                    after[outcome] += 1
                    following[tuple(after)] += chosen * outcomes.probability[outcome]
        under_way = following
    return law


def refuses(setting: Setting, so_far: Ending, pair: int) -> bool:
    """Whether the episode ends before a play of this pair."""
    limits = setting.limits
    played = list(zip(setting.mdp.outcomes.pair.tolist(), so_far[:-1], strict=True))
    leader, weight = limits.leader.tolist(), limits.weight.tolist()
    return bool(
        sum(n for other, n in played if leader[other] == leader[pair])
        >= limits.budget[leader[pair]]
        or sum(so_far[:-1]) >= limits.longest
        or sum(n * weight[other] for other, n in played) >= WHOLE_SUM
    )


def reference_endings(setting: Setting, samples: int, rng: Generator) -> Integers:
    endings = []
    for _ in range(samples):
        mdp = setting.mdp
        episode = reference.Episode(mdp, setting.policy, setting.limits, mdp.start, rng)
        episode.play()
        endings.append([*episode.counts, episode.state])
    return np.array(endings)


def fast_endings(setting: Setting, samples: int, rng: Generator) -> Integers:
    """With no plain step, however short the episode is."""
    mdp, limits, pairs = setting.mdp, setting.limits, setting.policy.size
    outcomes = make_outcome_table(mdp)
    simulator = stepper.start_simulator(mdp, empty_columns(outcomes, 0), pairs, 0)
    simulator.pair[:], simulator.leader[:] = np.arange(pairs), limits.leader
    simulator.weight[:] = limits.weight
    stepper.limit_episode(simulator, limits.longest, bool(limits.weight.any()))
    leaping = start_leaping(mdp, np.arange(pairs).reshape(setting.policy.shape), stepper.UNLIMITED)
    leaping.choices.chance[:] = setting.policy
    endings = np.zeros((samples, len(mdp.outcomes.pair) + 1), np.int64)
    leap_often(leaping, outcomes, simulator, limits.budget, endings, rng)
    return endings


@entry
def leap_often(
    leaping: Leaping,
    outcomes: OutcomeTable,
    simulator: stepper.SimulatorState,
    budget: Integers,
    endings: Integers,
    rng: Generator,
) -> None:
    position, chain = simulator.position, leaping.chain
    start, last = position[stepper.STATE], simulator.limits[stepper.LAST_STEP]
    no_limit = signed(stepper.UNLIMITED)
    for sample in range(len(endings)):
        position[stepper.STEPS], position[stepper.STATE] = 0, start
        simulator.limits[stepper.SUM_LEFT] = WHOLE_SUM
        for pair in range(len(budget)):
            simulator.budget[pair] = budget[pair]
        reduce_chain(chain, leaping.choices, outcomes, simulator, last, no_limit)
        leap(chain, leaping.work, simulator, last, signed(0), rng)
        for outcome in range(len(simulator.counts)):
            endings[sample, outcome], simulator.counts[outcome] = simulator.counts[outcome], 0
        endings[sample, -1] = position[stepper.STATE]
