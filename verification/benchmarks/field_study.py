"""Audit traces of public implementations, for docs/field-study.md.

Usage: python -m verification.benchmarks.field_study CLONES TRACES [SUBJECT ...]
CLONES holds a clone of each repository. Traces are recorded into TRACES, unless they are there.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import optimist
from optimist import audit
from optimist.audit import Recorder

DELTA, STEPS = 0.05, 50_000
MODELS = [
    optimist.riverswim(3),
    optimist.riverswim(6),
    *(optimist.garnet(3, 2, 2, seed, "bernoulli") for seed in (0, 1)),
    *(optimist.garnet(5, 2, 3, seed, "bernoulli") for seed in (2, 3)),
]
BANDITS = [optimist.garnet(1, arms, 1, arms, "bernoulli") for arms in range(2, 8)]


def bourel(name: str, env: Recorder) -> None:
    learner = getattr(import_module("learners.UCRL2_L"), name)(env.states, env.actions, DELTA)
    learner.reset(env.state)
    while True:
        state, action = env.state, learner.play(env.state)
        env.step(action)
        learner.update(state, action, env.reward, env.state)


def dai(env: Recorder) -> Iterator[object]:
    mdp = SimpleNamespace(
        n_states=env.states, n_actions=env.actions, reset=env.reset, step=env.step
    )
    yield from import_module("ucrl2").ucrl2(mdp, DELTA)


def bachelor(env: Recorder) -> None:
    learner = import_module("UCRL2_L").UCRL2_L(env.states, env.actions, DELTA)
    learner.reset(env.state)
    while True:
        env.step(learner.play(env.state, env.reward, 1)[0])


def colosseum(env: Recorder) -> None:
    steps, arrays = import_module("dm_env"), import_module("dm_env.specs")
    sizes = arrays.DiscreteArray(env.states), arrays.DiscreteArray(env.actions)
    specs = SimpleNamespace(
        observations=sizes[0], actions=sizes[1], rewards_range=(0, 1), time_horizon=float("inf")
    )
    module = import_module("colosseum.agent.agents.infinite_horizon.ucrl2")
    agent, now = module.UCRL2Continuous(0, specs, 0), steps.restart(env.state)
    agent.before_start_interacting()
    while True:
        action = agent.select_action(now, 0)
        state, reward = env.step(action)
        before, now = now, steps.transition(reward, state)
        agent.step_update(before, action, now, 0)
        if agent.is_episode_end(before, action, now, 0):
            agent.episode_end_update()


def fruit(env: Any) -> None:
    env.nb_states, env.max_nb_actions_per_state = env.states, env.actions
    env.get_state_actions, env.execute, env.holding_time = lambda: env.playable, env.step, 1
    learner = import_module("UCRL.Ucrl").UcrlMdp(env, r_max=1, random_state=0)
    learner.learn(duration=float("inf"), regret_time_step=float("inf"))


def smpybandits(name: str, env: Recorder) -> None:
    policy = getattr(import_module(name), name)(env.actions)
    policy.startGame()
    while True:
        arm = policy.choice()
        policy.getReward(arm, env.step(arm)[1])


class Subject(NamedTuple):
    imports_from: str
    loop: Callable[[Recorder], object]
    algorithm: str


BOUREL, POLICIES = "UCRL_implementation/experiments", "SMPyBandits/SMPyBandits/Policies"
LAPLACE = "ucrl2:radii=laplace"
SUBJECTS = {
    "bourel": Subject(BOUREL, partial(bourel, "UCRL2"), "ucrl2"),
    "bourel-l": Subject(BOUREL, partial(bourel, "UCRL2_L"), LAPLACE),
    "bourel-boost": Subject(BOUREL, partial(bourel, "UCRL2_L_boost"), LAPLACE),
    "dai": Subject("ucrl", dai, "ucrl2"),
    "bachelor": Subject("Bachelor_code/non_numba_code", bachelor, LAPLACE),
    "colosseum": Subject("Colosseum", colosseum, "ucrl2"),
    "fruit": Subject("UCRL", fruit, "ucrl2"),
    "smpy-ucb": Subject(POLICIES, partial(smpybandits, "UCB"), "ucb1"),
    "smpy-klucb": Subject(POLICIES, partial(smpybandits, "klUCB"), "kl-ucb:c=0"),
}


def reports(name: str, clones: Path, traces: Path) -> list[audit.Report]:
    subject, found = SUBJECTS[name], []
    sys.path.append(str(clones / subject.imports_from))
    is_bandit = subject.imports_from == POLICIES
    for seed, model in enumerate(BANDITS if is_bandit else MODELS):
        path = traces / f"{name}-{seed}.csv"
        if not path.exists():
            np.random.seed(seed)  # noqa: NPY002  (the subjects break ties with this generator)
            steps = audit.record(
                subject.loop, model, STEPS // 10 if is_bandit else STEPS, seed=seed
            )
            pd.DataFrame(steps).to_csv(path, index=False)
        found.append(audit.trace(path, subject.algorithm, model.states, model.actions, delta=DELTA))
        print(f"{path.name}: {found[-1]}", file=sys.stderr)
    return found


def main(clones: str, traces: str, *names: str) -> None:
    Path(traces).mkdir(parents=True, exist_ok=True)
    for name in names or SUBJECTS:
        verdicts = Counter(report.verdict for report in reports(name, Path(clones), Path(traces)))
        print(name, dict(verdicts), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
