import functools
import json
import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from optimist import MDP, UCRL2, InputError
from optimist.experiments.run import experiment, run
from optimist_core.algorithms.bandits import UCB1
from optimist_core.task import Task
from optimist_reference.learners import make_learner

SMALL = {"horizon": 200, "runs": 3, "jobs": 1}


class Fixed:
    def __init__(self, action=1):
        self.action, self.steps = action, 0

    def reset(self, state):
        pass

    def play(self, state):
        return self.action

    def update(self, state, action, reward, next_state):
        self.steps += 1


class Drawing(Fixed):
    def __init__(self, draw):
        self.draw, self.rng, self.steps = draw, np.random.default_rng(0), 0
        self.legacy, self.standard = np.random.RandomState(0), random.Random(0)

    def play(self, state):
        return self.draw(self)


def test_a_plain_learner_meets_the_same_randomness_as_a_built_in_one(assert_same):
    def by_hand(available, reward_range, delta, horizon, rng):
        return make_learner(UCB1(), Task(available, reward_range, delta, horizon), rng)

    bandit = MDP(np.ones((1, 3, 1)), [[0.2, 0.5, 0.6]], noise="bernoulli")
    own, built_in = experiment([by_hand, "ucb1"], bandit, **SMALL)
    assert_same([own], [built_in])
    assert (own.label, own.environment) == ("by_hand", "1 state, 3 actions")


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_a_learner_may_replace_its_own_play(engine):
    class Committing(Fixed):
        def play(self, state):
            self.play = lambda state: 1
            return 0

    result = run(Committing, MDP(np.ones((1, 2, 1)), [[0, 1]]), 10**4, 1, engine=engine)
    assert result.visits.tolist() == [[[1, 9999]]]


def test_a_method_whose_decorator_supplies_an_argument_is_accepted():
    def choose(self, state, action):
        return action

    class Decorated(Fixed):
        play = functools.wraps(choose)(lambda self, state: choose(self, state, 0))

    assert run(Decorated, "riverswim", **SMALL).visits[0, 0, 0] == 200


def test_regret_of_always_going_left():
    result = run(functools.partial(Fixed, action=0), "riverswim", **SMALL)
    assert result.regret[:, -1] == pytest.approx(200 * (result.optimal_gain - 0.005))
    assert result.label == "Fixed:action=0"


def test_an_instance_is_copied_and_left_alone(assert_same):
    learner = Fixed()
    assert_same(*([run(given, "riverswim", **SMALL)] for given in (learner, Fixed)))
    assert learner.steps == 0


@pytest.mark.parametrize(
    "draw",
    [
        lambda self: random.randrange(2),
        lambda self: np.random.randint(2),  # noqa: NPY002
        lambda self: self.rng.integers(2),
        lambda self: self.legacy.randint(2),
        lambda self: self.standard.randrange(2),
    ],
)
def test_any_usual_randomness_is_repeatable_and_differs_between_runs(draw, assert_same):
    two_arms, before = MDP(np.ones((1, 2, 1)), [[0, 1]]), random.getstate()
    first, second = (run(Drawing(draw), two_arms, **SMALL) for _ in range(2))
    assert_same([first], [second])
    assert len(np.unique(first.regret, axis=0)) == 3
    assert random.getstate() == before


@pytest.mark.parametrize("action", [-1, 2, 1.0, None, "1", 0])
def test_a_bad_action_is_refused(action):
    model = MDP(np.ones((1, 2, 1)), [[0, 1]], available=[[False, True]])
    with pytest.raises(InputError, match=f"returned {action!r} in state 0"):
        run(Fixed(action), model, **SMALL)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (3, "a learner with reset, play and update, got 3"),
        (lambda: 3, "should have reset, play, update"),
        (lambda nS: Fixed(), "missing a required argument: 'nS'; a learner is told states"),
        ("mine.py", "FILE.py:NAME"),
        ("gone.py:Wanderer", "should exist"),
        ("mine.py:Wandrer", "did you mean 'Wanderer'"),
        ("mine.py:Wanderer:sty=1", "did you mean 'stay'"),
        ("no_such_module:Wanderer", "neither an algorithm nor a module"),
        ("urcl2:radii=laplace", "did you mean 'ucrl2'"),
        ("urcl2:laplace", "did you mean 'ucrl2'"),
    ],
)
def test_a_bad_learner_is_refused_before_any_work(given, message):
    with pytest.raises(InputError, match=message):
        experiment([UCRL2, given], "riverswim", horizon=10**12, out="results")
    assert not Path("results").exists()


def test_from_the_command_line(shell, monkeypatch):
    monkeypatch.syspath_prepend(".")
    names = "mine.py:Wanderer:stay=1 mine:Wanderer:stay=1 ucrl2"
    report = json.loads(shell(f"run {names} --env riverswim --horizon 100 --runs 2 --json --quiet"))
    in_file, in_module, _ = report["results"]
    assert in_file["algorithm"] == "Wanderer:stay=1"
    assert in_file["regret"] == in_module["regret"]
    assert in_file["regret"] == pytest.approx([100 * (in_file["optimal_gain"] - 0.005)] * 2)


class Slotted:
    __slots__ = ("rng",)

    def __init__(self, rng):
        self.rng = rng


class Coin(random.Random):
    def toss(self):
        return self.randrange(2)


class Holding(Fixed):
    def __init__(self, held, draw):
        self.held, self.draw, self.steps = [held], draw, 0

    def play(self, state):
        return int(self.draw(self.held[0]))


def closure_over(rng):
    return lambda: rng.integers(2)


def frozen_law(rng):
    law = stats.bernoulli(0.5)
    law.random_state = rng
    return law


@pytest.mark.parametrize(
    ("hold", "draw"),
    [
        (lambda rng: SimpleNamespace(rng=rng), lambda held: held.rng.integers(2)),
        (Slotted, lambda held: held.rng.integers(2)),
        (lambda rng: {"a": (rng,)}, lambda held: held["a"][0].integers(2)),
        (lambda rng: np.array([rng]), lambda held: held[0].integers(2)),
        (lambda rng: rng.integers, lambda held: held(2)),
        (lambda rng: functools.partial(rng.integers, 2), lambda held: held()),
        (lambda rng: random.Random(0).random, lambda held: held() < 0.5),
        (lambda rng: np.random.RandomState(0).rand, lambda held: held() < 0.5),
        (closure_over, lambda held: held()),
        (lambda rng: lambda rng=rng: rng.integers(2), lambda held: held()),
        (frozen_law, lambda held: held.rvs()),
        (lambda rng: stats.bernoulli(0.5), lambda held: held.rvs()),
        (lambda rng: np.random.MT19937(0), lambda held: held.random_raw() % 2),
        (lambda rng: np.random.SeedSequence(0), lambda s: s.spawn(1)[0].generate_state(1)[0] % 2),
        (lambda rng: Coin(0), lambda held: held.toss()),
    ],
)
def test_a_generator_at_any_depth_is_renewed_for_each_run(hold, draw, assert_same):
    learner = Holding(hold(np.random.default_rng(0)), draw)
    first, second = (run(learner, MDP(np.ones((1, 2, 1)), [[0, 1]]), **SMALL) for _ in range(2))
    assert_same([first], [second])
    assert len(np.unique(first.regret, axis=0)) == 3


def test_a_generator_given_as_an_option_is_renewed_too(assert_same):
    given = functools.partial(Holding, np.random.default_rng(0), lambda rng: rng.integers(2))
    assert_same(*([run(given, "riverswim", **SMALL)] for _ in range(2)))


def test_a_direct_generator_is_the_runs_own_whatever_else_is_held():
    learner = Fixed()
    learner.rng, learner.unused = np.random.default_rng(), [random.Random()]
    learner.play = lambda state: learner.rng.integers(2)
    result = run(learner, MDP(np.ones((1, 2, 1)), [[0, 1]]), **SMALL)
    for index, visits in enumerate(result.visits):
        rng = np.random.default_rng(np.random.SeedSequence(0, spawn_key=(index, 1)))
        assert visits[0, 1] == sum(rng.integers(2) for _ in range(200))


def test_methods_on_a_subclass_of_an_algorithm_are_refused():
    class Mine(UCRL2):
        def confidence_sets(self):
            pass

    with pytest.raises(InputError, match=r"Mine.confidence_sets would never be called.*L1Radius"):
        run(Mine, "riverswim", **SMALL)


def test_a_subclass_has_its_own_label_and_no_guarantee():
    class Eager(UCRL2):
        growth = 0.1

    eager, plain = experiment([Eager(radii="laplace"), "ucrl2:radii=laplace"], "riverswim", **SMALL)
    assert eager.label == "Eager:radii=laplace"
    assert eager.caveats == ("no regret guarantee is known for a subclass of UCRL2",)
    assert plain.caveats == ()
    assert eager.episodes.min() > plain.episodes.max()


def test_a_file_leaves_its_numba_cache_usable_by_other_programs():
    with Path("mine.py").open("a") as file:
        file.write(
            "import numba\n@numba.njit(cache=True)\ndef left(): return 0\n"
            "class Compiled(Wanderer):\n    def play(self, state): return left()\n"
        )
    run("mine.py:Compiled", "riverswim", **SMALL)
    program = "import mine; assert mine.left() == 0 and mine.left.stats.cache_hits"
    subprocess.run([sys.executable, "-c", program], check=True)
