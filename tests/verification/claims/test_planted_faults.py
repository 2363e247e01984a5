"""Each check of agreement, learning and simulation fails when a fault is planted."""

from dataclasses import replace

import numpy as np
import pytest

import optimist
from optimist_reference import simulator
from optimist_reference.learners import colored_ucrl2, scal, ucrl2, ucrl3
from optimist_reference.planners import evi, noss, scopt
from optimist_reference.sets import box, l1
from optimist_verification.claim import Effort, Refuted
from optimist_verification.claims import agreement, simulation, theorems
from optimist_verification.learners import uccrl
from optimist_verification.learners.base import Evidence
from optimist_verification.learners.colored_ucrl2 import colours_help
from optimist_verification.replay import log_run, replay
from optimist_verification.subjects import unscored_job

pytestmark = pytest.mark.usefixtures("no_shrinking")


def one_percent_more(function):
    return lambda *arguments: 1.01 * np.asarray(function(*arguments))


def lowest_index(problem, scores):
    return scores.argmax(axis=1)


def whole_radius(balls, q, right=l1.L1Balls.constraints):
    return right(replace(balls, radius=2 * balls.radius), q)


def no_lower_ends(boxes, q, right=box.Boxes.constraints):
    return right(replace(boxes, low=0 * boxes.low), q)


def mirrored(self, pair, right=simulator.Simulator._choose):
    return np.diff(self.mdp.outcomes.first)[pair] - 1 - right(self, pair)


FAULTS = [
    (agreement.sets, ucrl2, "sqrt", one_percent_more(np.sqrt)),
    (agreement.sets, ucrl3, "reward_radius", one_percent_more(ucrl3.reward_radius)),
    (agreement.sets, ucrl3, "g_underline", ucrl3.g),
    (agreement.sets, scal, "radius", one_percent_more(scal.radius)),
    (agreement.inner_maxima, l1.L1Balls, "constraints", whole_radius),
    (agreement.inner_maxima, box.Boxes, "constraints", no_lower_ends),
    (agreement.supports, noss, "GAMMA", 5),
    (agreement.plans, evi, "greedy_policy", lowest_index),
    (agreement.plans, scopt, "truncate", lambda backed_up, span: backed_up),
    (agreement.replays, colored_ucrl2, "sqrt", one_percent_more(np.sqrt)),
    (agreement.trajectories, evi, "greedy_policy", lowest_index),
    (agreement.trajectories, simulator.Simulator, "_choose", mirrored),
]


@pytest.mark.parametrize(
    ("claim", "owner", "name", "fault"), FAULTS, ids=[fault[2] for fault in FAULTS]
)
def test_a_fault_in_one_twin_is_found(monkeypatch, claim, owner, name, fault):
    monkeypatch.setattr(ucrl3, "interval", ucrl3.interval.__wrapped__)
    monkeypatch.setattr(owner, name, fault)
    with pytest.raises(Refuted):
        claim.check(Effort())


@pytest.fixture(scope="module")
def log():
    return log_run(unscored_job(optimist.UCRL3(), optimist.riverswim(3), 1000, seed=0))


def with_plan(log, time, **changes):
    episode = log.episodes[time]
    changed = replace(episode, plan=replace(episode.plan, **changes))
    return replace(log, episodes=log.episodes | {time: changed})


def test_the_replay_notices_each_kind_of_departure(log):
    replay(log)
    last = max(log.episodes)
    plan = log.episodes[last].plan
    departures = {
        "falls short": with_plan(log, last, policy=1 - plan.policy),
        "the tie in state 0": with_plan(log, 1, policy=1 - log.episodes[1].plan.policy),
        "gains": with_plan(log, last, values=1.01 * plan.values),
        "an episode should start": replace(log, episodes=dict(list(log.episodes.items())[:-1])),
        "no episode should": replace(log, episodes=log.episodes | {last + 1: log.episodes[last]}),
        "step 1000": replace(log, outcomes=np.append(log.outcomes[:-1], log.outcomes[-1] ^ 1)),
    }
    for message, departure in departures.items():
        with pytest.raises(Refuted, match=message):
            replay(departure)


def test_the_replay_notices_a_planner_that_stops_early(log, monkeypatch):
    monkeypatch.setattr(Evidence, "precision_power", 1)
    with pytest.raises(Refuted, match="stopped at span"):
        replay(log)


@pytest.mark.parametrize("factor", [0, 2])
def test_the_law_check_notices_a_wrong_probability_of_1e_4(monkeypatch, factor):
    right = simulation.make_outcome_table

    def distorted(mdp):
        outcome_table = right(mdp)
        outcome_table.width[:2] += (factor - 1) * outcome_table.width[0] * np.array([1, -1])
        return outcome_table

    monkeypatch.setattr(simulation, "make_outcome_table", distorted)
    with pytest.raises(Refuted, match="pair 0: outcome 0"):
        simulation.law.check(Effort())


def test_the_independence_check_notices_a_reused_byte(monkeypatch):
    right = simulation.fast_outcomes
    monkeypatch.setattr(
        simulation, "fast_outcomes", lambda *arguments: right(*arguments)[::2].repeat(2)
    )
    with pytest.raises(Refuted, match="steps 1 apart"):
        simulation.independence.check(Effort())


def test_the_learning_checks_notice_a_learner_that_does_not_learn(monkeypatch):
    monkeypatch.setattr(theorems, "variants_of", lambda family: [optimist.UCRL2()])
    keeps_its_first_policies = property(lambda _: 1e6)
    monkeypatch.setattr(optimist.UCRL2, "growth", keeps_its_first_policies, raising=False)
    with pytest.raises(Refuted, match="grows as"):
        theorems.sublinear.check(Effort())


def test_the_colour_check_notices_a_learner_that_ignores_its_colours(monkeypatch):
    monkeypatch.setattr(optimist.ColoredUCRL2, "inform", lambda self, task, mdp: task)
    with pytest.raises(Refuted, match="the factors are"):
        colours_help.check(Effort())


def test_the_continuous_check_notices_a_shifted_cell(monkeypatch):
    monkeypatch.setattr(simulator, "cell_of", lambda x, cells: min(round(x * cells), cells - 1))
    with pytest.raises(Refuted, match="step"):
        uccrl.continuous.check(Effort())
