"""Leaps of the index rules, against laws that are computed one step at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from scipy import stats

from optimist_core.algorithms.bandits import KLUCB, UCB, UCB1, Bandit, Greedy
from optimist_core.environments.examples import bandit
from optimist_core.job import Job
from optimist_core.mdp import MDP
from optimist_fast.compiling import entry
from optimist_fast.leaping import bandits
from optimist_fast.simulation import bandit_runs
from optimist_reference.bandit_leaps import Leap
from optimist_reference.learners import make_learner
from optimist_verification import manual
from optimist_verification.claim import Effort, claim, require, require_close
from optimist_verification.differential import bookkeeping
from optimist_verification.subjects import unscored_job

RISK = 1e-6
"""Of a false alarm, in each comparison of laws."""
RULES: tuple[Bandit, ...] = UCB1(), UCB(), KLUCB(), Greedy()
REWARDS, CHANCES = np.array([0, 1, 0.5]), np.array([0.35, 0.45, 0.2])
LIMIT = 40
STARTS = {"ucb1": 7.5, "ucb": 6.0, "kl-ucb": 8.5, "greedy": 10.0}
"""The total reward of the second arm's 20 pulls, which puts it just behind the first arm."""

Ending = tuple[float, float]
"""The first arm's pulls and total reward."""

compiled_leap = entry(bandits.leap)


def _job(rule: Bandit) -> Job:
    mdp = MDP.from_outcomes([0] * 4, [0, 0, 0, 1], [0] * 4, [*CHANCES, 1], [*REWARDS, 0.5])
    return unscored_job(rule, mdp, 1000, seed=0)


def _start(rule: Bandit) -> tuple[list[int], list[float]]:
    return [30, 20], [16.5, STARTS[rule.name]]


def exact_endings(rule: Bandit) -> dict[Ending, float]:
    """Where the first arm is when it no longer clearly leads, or after LIMIT pulls."""
    learner: Any = make_learner(rule, _job(rule).task, np.random.default_rng(0))
    (n, other), (total, other_total) = _start(rule)
    going, ended = {total: 1.0}, {}
    for pulls in range(n, n + LIMIT):
        t, after = pulls + other + 1, defaultdict[float, float](float)
        bar = learner.index(other_total / other, other, t) + 2 * manual.BANDIT_TIE
        for total, chance in going.items():
            if learner.index(total / pulls, pulls, t) < bar:
                ended[float(pulls), total] = chance
                continue
            for reward, share in zip(REWARDS, CHANCES, strict=True):
                after[total + reward] += chance * share
        going = after
    return ended | {(float(n + LIMIT), total): chance for total, chance in going.items()}


def fast_sampler(rule: Bandit, rng: np.random.Generator) -> Callable[[], Ending]:
    factory = bandits.RunFactory(_job(rule))
    run = bandits.Run(factory, 0, traced=False)
    blocks, tables = run.no_blocks()._replace(price=1), (factory.outcome_table, factory.columns)

    def draw() -> Ending:
        run.arms.pulls[:], run.arms.totals[:] = _start(rule)
        steps = run.history.position[bandit_runs.STEPS] = int(run.arms.pulls.sum())
        compiled_leap(run.rule, run.arms, *tables, run.history, blocks, steps + LIMIT, rng)
        return run.arms.pulls[0], run.arms.totals[0]

    return draw


def reference_sampler(rule: Bandit, rng: np.random.Generator) -> Callable[[], Ending]:
    learner: Any = make_learner(rule, _job(rule).task, rng)

    def draw() -> Ending:
        learner.pulls[:], learner.totals[:] = _start(rule)
        Leap(learner, 0, REWARDS, rng).play(CHANCES, LIMIT)
        return learner.pulls[0], learner.totals[0]

    return draw


def require_exact_law(rule: Bandit, draw: Callable[[], Ending], draws: int) -> None:
    law, seen = exact_endings(rule), Counter(draw() for _ in range(draws))
    require(len(law) > LIMIT, f"{rule} has too few endings for a test")
    require(seen.keys() <= law.keys(), f"{rule} cannot end at {seen.keys() - law.keys()}")
    endings = sorted(law)
    chances = np.array([law[ending] for ending in endings])
    cell = (20 * (chances.cumsum() - chances)).astype(int).clip(max=19)
    observed = np.bincount(cell, [seen[ending] for ending in endings])
    expected = draws * np.bincount(cell, chances)
    p = stats.chisquare(observed[expected > 0], expected[expected > 0]).pvalue
    require(p > RISK, f"the leaps of {rule} do not have the law of steps: p = {p:.2g}")


@claim("Bandit leaps: a leap ends with the exact law of single steps", "sampled")
def exact_law(effort: Effort) -> str:
    fast, slow = effort.size(20_000, 10**6), effort.size(300, 10_000)
    rng = np.random.default_rng(effort.seed)
    for rule in RULES:
        require_exact_law(rule, fast_sampler(rule, rng), fast)
        require_exact_law(rule, reference_sampler(rule, rng), slow)
    return (
        f"{len(RULES)} index rules, the joint law of the length and reward of a leap of up to "
        f"{LIMIT} pulls with three outcomes: {fast:,} fast and {slow:,} reference leaps each"
    )


@claim("Bandit leaps: whole runs agree with stepped ones, and keep their books to 1e12", "sampled")
def whole_runs(effort: Effort) -> str:
    horizon, runs = effort.size(10**5, 10**6), effort.size(100, 1000)
    fixed, noisy = bandit((0.25, 0.75, 0.625), law="fixed"), bandit((0.2, 0.7, 0.6))
    for rule in RULES:
        job = unscored_job(rule, fixed, 30 * horizon, effort.seed)
        leapt, stepped = (twin.RunFactory(job).start(0).finish() for twin in (bandits, bandit_runs))
        require_close(f"{rule}: the pulls of fixed arms", leapt.visits, stepped.visits)
        job = unscored_job(rule, noisy, horizon, effort.seed)
        pulls = [
            [factory.start(first + run).finish().visits[0, 2] for run in range(runs)]
            for factory, first in (
                (bandits.RunFactory(job), 0),
                (bandit_runs.RunFactory(job), runs),
            )
        ]
        p = stats.mannwhitneyu(pulls[0], pulls[1]).pvalue
        require(p > RISK, f"{rule} pulls the second best arm differently if it leaps: p = {p:.2g}")
    for rule, mdp in product(RULES, (noisy, bandit((0.2, 0.7), law="binomial"))):
        job = unscored_job(rule, mdp, 10**12, effort.seed)
        run = bandits.RunFactory(job).start(0)
        record = run.finish()
        bookkeeping.require_balance(mdp, run.history.counts, 10**12)
        bookkeeping.require_record(job, run.history.counts, record)
    return (
        f"{len(RULES)} index rules: equal pulls after {30 * horizon:,} steps with fixed rewards; "
        f"{runs} runs of {horizon:,} steps each way with noisy ones; the counts after 1e12 steps"
    )
