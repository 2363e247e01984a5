"""Loops that run public implementations on a recording environment. See docs/field-study.md."""

from collections.abc import Iterator
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from optimist.audit import Recorder

DELTA = 0.05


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
