import functools
import inspect

import numpy as np
import pandas as pd
import pytest

from optimist import MDP, UCRL2, InputError, make
from optimist.experiments.run import run
from optimist_core.task import Task
from optimist_reference.learners import make_learner

NOISY = "garnet:states=5,actions=3,noise=bernoulli"
TWO_ARMS = MDP(np.ones((1, 2, 1)), [[0, 1]])
ENGINES = ("fast", "reference")


class Greedy:
    def plan(self, statistics):
        bonus = (1 + statistics.reward_variance) / np.sqrt(1 + statistics.visits)
        self.scores = statistics.reward_mean + bonus + statistics.transitions[:, :, 0]
        return self.scores.argmax(axis=1)


class Soft(Greedy):
    def __init__(self, rng):
        self.rng = rng

    def plan(self, statistics):
        actions = super().plan(statistics)
        if self.rng.random() < 0.3:
            return actions
        return self.scores / self.scores.sum(axis=1, keepdims=True)


class Limited(Soft):
    def budget(self, statistics):
        return 2 + statistics.visits / 3

    def max_length(self, statistics):
        return 3 * statistics.time**0.5

    def visit_weights(self, statistics):
        return 1 / np.maximum(1, statistics.visits)


def answering(**answers):
    methods = {name: lambda self, statistics, a=answer: a for name, answer in answers.items()}
    return type("Answering", (), {"plan": lambda self, statistics: [1]} | methods)


@pytest.mark.parametrize("learner", [Greedy, Soft, Limited])
def test_both_engines_give_the_same_numbers(learner, assert_same):
    assert_same(*([run(learner, NOISY, 3000, 2, engine=engine)] for engine in ENGINES))


def test_a_plan_that_returns_the_policy_of_ucrl2_plays_its_trajectory(assert_same):
    class Borrowed:
        def __init__(self, available, reward_range, delta, horizon, rng):
            self.ucrl2 = make_learner(UCRL2(), Task(available, reward_range, delta, horizon), rng)

        def plan(self, statistics):
            return self.ucrl2.solve(self.ucrl2.problem(statistics, statistics.time)).policy

    model = "riverswim:states=3"
    assert_same(*([run(given, model, 20_000, 1)] for given in (Borrowed, "ucrl2")))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("policy", [[1], [[0, 1]]])
@pytest.mark.parametrize(
    ("limits", "episodes"),
    [
        ({}, 8),  # 1 + 1 + 2 + … + 32 < 100
        ({"budget": 7.9}, 15),
        ({"budget": 0}, 100),
        ({"budget": np.inf}, 1),
        ({"budget": np.inf, "max_length": 25}, 4),
        ({"budget": np.inf, "visit_weights": [[1, 0.1]]}, 10),
        ({"budget": np.inf, "visit_weights": np.inf}, 100),
    ],
)
def test_each_limit_ends_an_episode(engine, policy, limits, episodes):
    result = run(answering(plan=policy, **limits), TWO_ARMS, 100, 1, engine=engine)
    assert result.episodes.tolist() == [episodes]


def test_actions_are_drawn_with_the_given_probabilities():
    model = MDP(np.ones((1, 4, 1)), [[0, 0, 1, 1]], available=[[True, False, True, True]])
    result = run(answering(plan=[[0.2, 0, 0.7, 0.1]], budget=np.inf), model, 10**6, 1)
    assert result.visits[0, 0] / 10**6 == pytest.approx([0.2, 0, 0.7, 0.1], abs=0.003)


def test_the_statistics_are_those_of_the_trace():
    shown = []

    class Keeping(Soft):
        def plan(self, statistics):
            shown.append(statistics)
            return super().plan(statistics)

    model = make(NOISY).with_reward_range((-1, 3))
    result = run(Keeping, model, 2000, 1, trace="steps.csv")
    last, steps = shown[-1], pd.read_csv("steps.csv")
    steps["next"] = steps.state.shift(-1)
    before = steps[steps.episode < result.episodes[0]]
    assert last.time == len(before) + 1
    for pair, rows in before.groupby(["state", "action"]):
        rewards = (rows.reward + 1) / 4
        assert last.visits[pair] == len(rows)
        assert last.reward_mean[pair] == pytest.approx(rewards.mean())
        assert last.reward_variance[pair] == pytest.approx(rewards.var(ddof=0))
        assert last.counts[pair].tolist() == [sum(rows.next == x) for x in range(5)]
        assert last.transitions[pair] == pytest.approx(last.counts[pair] / len(rows))
    assert shown[0].transitions == pytest.approx(np.full((5, 3, 5), 0.2))


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"plan": None}, r"plan should return actions of shape \(1,\) or .* returned None"),
        ({"plan": [1, 1]}, r"returned shape \(2,\)"),
        ({"plan": [0]}, "available actions, but at time 1 Answering returned 0 for state 0"),
        ({"plan": [-1]}, "returned -1 for state 0"),
        ({"plan": [1.5]}, "returned 1.5 for state 0"),
        ({"plan": [[0.5, 0.5]]}, "0 for an unavailable action.* 0.5 for action 0"),
        ({"plan": [[0, np.nan]]}, "returned nan for action 1"),
        ({"plan": [[0, 0.9]]}, "a sum of 0.9 for state 0"),
        ({"budget": [1, 1]}, r"budget should return a number or an array of shape \(1, 2\)"),
        ({"max_length": np.nan}, "max_length should return numbers of at least 0"),
        ({"visit_weights": -1}, "returned -1 for action 1 in state 0"),
    ],
)
def test_a_wrong_answer_is_named_with_its_line(answers, message):
    model = MDP(np.ones((1, 2, 1)), [[0, 1]], available=[[False, True]])
    line = inspect.getsourcelines(answering)[1] + 1
    with pytest.raises(InputError, match=rf"{message}.*test_planning.py, line {line}\)"):
        run(answering(**answers), model, 10, 1)


def test_a_plan_without_its_argument_is_refused():
    learner = functools.partial(type("Deaf", (), {"plan": lambda self: [1]}))
    with pytest.raises(InputError, match=r"should be plan\(self, statistics\)"):
        run(learner, TWO_ARMS)
