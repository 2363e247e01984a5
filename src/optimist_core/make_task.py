"""Assemble what a learner is told, from a model or from what a user states."""

from dataclasses import replace
from typing import Any

from optimist_core import mdp_input
from optimist_core.algorithms.base import Algorithm
from optimist_core.colouring import Colouring
from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_core.task import PlanningRules, Task


def make_task(
    algorithm: Algorithm,
    shape: tuple[int, int],
    horizon: int,
    delta: float,
    reward_range: Any,
    available: Any,
    model: MDP | None = None,
    holder: tuple[float, float] | None = None,
    rules: PlanningRules | None = None,
) -> Task:
    """The task for `shape` = (states, actions). A `model` gives known rewards or a colouring."""
    if algorithm.bandit and shape[0] > 1:
        raise InputError(f"{algorithm.name} is a bandit rule and needs one state, got {shape[0]}")
    colouring = getattr(algorithm, "colouring", None)
    if isinstance(colouring, Colouring) and colouring.colours.shape != shape:
        raise InputError(f"colours should have shape {shape}, got {colouring.colours.shape}")
    mask = mdp_input.action_mask(available, shape)
    mdp_input.require_actions(mask, range(shape[0]))
    rules = algorithm.planning_rules(rules or PlanningRules())
    task = Task(mask, mdp_input.stated_range(reward_range), delta, horizon, rules=rules)
    if holder is not None:
        task = replace(task, holder=holder)
    if model is not None:
        return algorithm.inform(task, model)
    if getattr(algorithm, "known_rewards", False):
        raise InputError("known_rewards needs a trace with its model, but got no model")
    if isinstance(colouring, str):
        raise InputError(f"{algorithm.name} needs a colouring or a model, but got neither")
    return replace(task, colouring=colouring)
