"""Plans for which plain sweeps would need millions of rounds."""

import numpy as np
import pytest

import optimist
from optimist.parts.planning import evi
from optimist.parts.sets import Boxes, KLBalls, L1Balls
from optimist_core.task import Task
from optimist_reference.learners import make_learner
from optimist_reference.planners import acceleration
from optimist_verification.certificates import certify_snapshot
from optimist_verification.differential.conversion import plan_of, run_at
from optimist_verification.differential.strategies import Snapshot

ENGINES = pytest.mark.parametrize("engine", ["fast", "reference"])
REWARDS = np.array([[0.0], [1.0]])


@pytest.fixture(autouse=True)
def impatient_reference(monkeypatch):
    """Its 10,000 sweeps would take a minute."""
    monkeypatch.setattr(acceleration, "SLOW_AFTER", 5)


def switching(up, down):
    return np.array([[[1 - up, up]], [[down, 1 - down]]])


def sets_around(kind, up, down):
    """Sets whose best law for the values (0, 1) is `switching(up, down)`."""
    if kind == "box":
        low, high = switching(up, down) * [1, 0], switching(up, down)
        high[..., 0] = 1
        return Boxes(low, high)
    centre = switching(up / 2, 2 * down)
    if kind == "l1":
        return L1Balls(centre, np.array([[up], [2 * down]]))
    return KLBalls(centre, (centre * np.log(centre / switching(up, down))).sum(axis=2))


@ENGINES
@pytest.mark.parametrize("kind", ["l1", "box", "kl"])
def test_two_sticky_states_have_the_gain_and_bias_worked_out_by_hand(kind, engine):
    plan = evi(REWARDS, sets_around(kind, 3e-7, 1e-7), 1e-5, engine=engine, max_sweeps=10_100)
    assert plan.gain == pytest.approx(0.75, abs=1e-5)
    assert plan.span == pytest.approx(1 / 4e-7, rel=1e-4)


@ENGINES
@pytest.mark.parametrize(("chance", "precision"), [(0, 0.1), (1e-9, 1e-12)])
def test_evi_does_not_settle_for_less_than_it_was_asked(chance, precision, engine):
    sets = L1Balls(switching(chance, 2 * chance), np.zeros((2, 1)))
    with pytest.raises(optimist.PlanningError, match="did not reach its precision"):
        evi(REWARDS, sets, precision, engine=engine)


def sticky_snapshot(seed, states=4):
    """Late in a run on two groups of states, between which about one step in 1e8 passes."""
    rng = np.random.default_rng(seed)
    group = np.arange(states) % 2
    laws = rng.dirichlet(np.ones(states), (states, 2))
    laws *= np.where(group[:, None, None] == group, 1, 1e-8)
    counts = rng.multinomial(10**11, laws / laws.sum(axis=2, keepdims=True))
    mean = 0.5 * (rng.random((states, 2)) + group[:, None])
    task = Task(np.ones((states, 2), bool), (0, 1), 0.05, 10**13)
    return Snapshot(task, counts, mean, mean * (1 - mean), int(counts.sum()))


LEARNERS = [
    optimist.UCRL2(scale=1e-4),
    optimist.UCRL3(),
    optimist.UCRL2B(),
    optimist.KLUCRL(),
    optimist.SCAL(span=1e6),
    optimist.SCALPlus(span=1e6, scale=1e-4),
]


@pytest.mark.parametrize("algorithm", [*LEARNERS, optimist.PSRL()], ids=str)
def test_both_twins_end_a_slow_plan_soon_and_with_one_gain(algorithm):
    snapshot = sticky_snapshot(0)
    run = run_at(algorithm, snapshot)
    next(run.episodes())
    plan = plan_of(run.learner)
    assert 10_000 < plan.sweeps < 10_200
    learner = make_learner(algorithm, snapshot.task, run.job.learner_stream(0))
    problem = learner.problem(snapshot.statistics(), snapshot.time)
    if algorithm.name != "ucrl3":  # whose reference hands over only after 10,000 sweeps of NOSS
        expected = learner.solve(problem)
        assert expected.sweeps < 200
        precision = problem.precision + 2**-40 * plan.values.max()
        assert plan.gains == pytest.approx(expected.gains, abs=2 * precision)


@pytest.mark.parametrize("algorithm", LEARNERS[1:5], ids=str)
def test_slow_plans_are_certified(algorithm):
    for seed in range(5):
        certify_snapshot(algorithm, sticky_snapshot(seed, states=6))


@pytest.mark.parametrize("algorithm", ["psrl", "kl-ucrl"])
def test_a_run_on_sticky_states_ends(algorithm):
    mdp = optimist.MDP(switching(1e-7, 1e-7), REWARDS)
    assert optimist.run(algorithm, mdp, horizon=3 * 10**7, runs=4).visits.sum() == 12 * 10**7
