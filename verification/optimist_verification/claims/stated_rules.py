"""What the twins share is what the manual states: streams, ties, precision and planning rules."""

import json
import subprocess
import sys
from itertools import product

import numpy as np

from optimist_core.algorithms.bandits import Greedy, Thompson
from optimist_core.algorithms.base import Algorithm, Episodic
from optimist_core.algorithms.posterior import PSRL
from optimist_core.algorithms.ucrl import UCRL2
from optimist_core.arrays import Integers
from optimist_core.environments.examples import bandit
from optimist_core.mdp import MDP
from optimist_reference.learners import make_learner
from optimist_reference.loop import Statistics
from optimist_verification import manual
from optimist_verification.claim import Effort, claim, require, require_close
from optimist_verification.claims.agreement import steps_in_both_twins
from optimist_verification.learners import evidence_for
from optimist_verification.replay import stated_run
from optimist_verification.subjects import unscored_job, variants_of

RUNS = (0, 1, 255, 256, 257, 2**15, 2**16, 2**16 + 1, 10**6 - 1)
SEEDS = (1, 256, 2**31, 2**32 + 1, 2**53 + 1, 2**63 - 1, 2**64 + 1)
MEANS, HORIZON = (0.4, 0.5, 0.6), 60

USERS_PROGRAM = """
import json, sys, optimist
name, means, horizon, runs, seed = json.load(sys.stdin)
model = optimist.bandit(means=means)
result = optimist.run(name, model, horizon=horizon, runs=runs, seed=seed, progress=False)
json.dump((result.times * max(means) - result.regret).tolist(), sys.stdout)
"""


@claim("A run's two streams are those that the manual gives its seed and index", "tested")
def streams(effort: Effort) -> str:
    """Both learners draw, and between them they use both loops."""
    cases = [*product([effort.seed], RUNS), *zip(SEEDS, reversed(RUNS), strict=False)]
    for algorithm, (seed, index) in product((Thompson(), PSRL()), cases):
        job = unscored_job(algorithm, bandit(means=MEANS), HORIZON, seed)
        expected = list(stated_run(job, index).play(HORIZON))
        for steps in steps_in_both_twins(job, index):
            require_close(f"{algorithm}, seed {seed}, run {index}: step", steps, expected)
    return (
        f"Thompson sampling and PSRL in both twins, {len(cases)} runs each, with indices up to "
        f"{max(RUNS):,} and seeds up to 2^64 + 1"
    )


def public_rewards(algorithm: Algorithm, runs: int, seed: int) -> Integers:
    """[runs, steps], from a user's program in a process of its own."""
    settings = json.dumps([str(algorithm), MEANS, HORIZON, runs, seed])
    command = [sys.executable, "-P", "-c", USERS_PROGRAM]
    done = subprocess.run(command, input=settings, capture_output=True, text=True, check=False)
    require(done.returncode == 0, f"optimist.run failed: {done.stderr[-500:]}")
    return np.asarray(np.diff(np.round(json.loads(done.stdout)), prepend=0), dtype=np.int64)


@claim("optimist.run gives each of its runs the streams of its own index", "tested")
def public_streams(effort: Effort) -> str:
    runs, seed = effort.size(1100, 70_000), 2**63 - 1 - effort.seed % 1000
    rewards = public_rewards(Thompson(), runs, seed)
    distinct = len(np.unique(rewards, axis=0))
    require(distinct == runs, f"only {distinct} of {runs} runs differ")
    job = unscored_job(Thompson(), bandit(means=MEANS), HORIZON, seed)
    retraced = [index for index in RUNS if index < runs] + [runs - 1]
    for index in retraced:
        expected = [reward for _, _, reward, _ in stated_run(job, index).play(HORIZON)]
        require_close(f"run {index}: reward", rewards[index], expected)
    return f"{runs:,} runs with a seed near 2^63 all differ, and {len(retraced)} were retraced"


def require_tie_edge(algorithm: Algorithm, tolerance: float, step: int) -> None:
    """At this step both actions have equally many plays, so a tie goes to the first."""
    for lead, expected in ((0.9 * tolerance, 0), (1.1 * tolerance, 1)):
        mdp = MDP([[[1], [1]]], [[0.5, 0.5 + lead]], reward_range=(0, 1))
        for steps in steps_in_both_twins(unscored_job(algorithm, mdp, step, seed=0), 0):
            require(steps[-1, 1] == expected, f"{algorithm} misjudges a lead of {lead:g}")


def require_stated_problem(algorithm: Episodic, time: int) -> None:
    task = unscored_job(algorithm, bandit(means=MEANS), 10**12, seed=0, delta=0.125).task
    evidence = evidence_for(algorithm)
    told = task.delta, task.horizon, task.mean_rewards is not None
    fault = f"{algorithm} is told delta, horizon and rewards {told}"
    require(told == (0.125, 10**12, evidence.knows_rewards), fault)
    for rule, stated in {**manual.PLANNING_RULES, "damp_after": evidence.damp_after}.items():
        require_close(f"{algorithm}: {rule}", getattr(task.rules, rule), stated)
    learner = make_learner(algorithm, task, np.random.default_rng(0))
    problem = learner.problem(Statistics(task.states, task.actions), time)
    require_close(
        f"{algorithm} at step {time}: precision and tie tolerance",
        [problem.precision, problem.tie_tolerance],
        [evidence.precision(time), evidence.tie_tolerance(time)],
        relative=1e-15,
    )


@claim("Ties, precision and the planner's limits are as the manual states", "tested")
def constants(effort: Effort) -> str:
    """The claims of agreement carry the reference's precision over to the fast twin."""
    require_tie_edge(Greedy(), manual.BANDIT_TIE, step=3)
    require_tie_edge(UCRL2(known_rewards=True), manual.EPISODIC_TIE, step=1)
    learners = variants_of(Episodic)
    for algorithm, time in product(learners, (1, 7, 10**6, 10**12)):
        require_stated_problem(algorithm, time)
    return (
        "both sides of each tie tolerance in both twins; the planning problems of "
        f"{len(learners)} variants at steps 1 to 1e12"
    )
