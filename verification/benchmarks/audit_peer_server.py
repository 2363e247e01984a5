"""Runs where `statisticalrl-learners` is installed, and answers one JSON request per line."""

import contextlib
import json
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray
from statisticalrl_learners.MABs.UCB import UCB
from statisticalrl_learners.MDPs_discrete.KLUCRL import KLUCRL
from statisticalrl_learners.MDPs_discrete.UCRL2 import UCRL2
from statisticalrl_learners.MDPs_discrete.UCRL2B import UCRL2B
from statisticalrl_learners.MDPs_discrete.UCRL3 import UCRL3

Array = NDArray[Any]

DELTA = 0.05
LEARNERS = {kind.__name__: kind for kind in (UCRL2, UCRL2B, UCRL3, KLUCRL)}


def ucrl2_maximiser(centre: Array, radius: float, values: Array) -> Any:
    learner = UCRL2(len(values), 1, DELTA)
    learner.p_distances[0, 0] = radius
    return learner.max_proba(centre[None, None], np.argsort(values), 0, 0)


def ucrl2b_maximiser(low: Array, high: Array, values: Array) -> Any:
    learner = UCRL2B(len(values), 1, DELTA)
    learner.p_lower[0, 0], learner.p_upper[0, 0] = low, high
    return learner.max_proba(np.argsort(values), 0, 0)


def klucrl_maximiser(centre: Array, radius: float, values: Array) -> Any:
    learner = KLUCRL(len(values), 1, DELTA)
    learner.p_distances[0, 0] = radius
    # Its own planner does not call MaxKL on values that are all 0.
    return learner.MaxKL(centre[None, None], values, 0, 0) if values.any() else centre


def ucrl3_maximiser(
    low: Array, high: Array, seen: Array, kappa: float, values: Array
) -> list[float]:
    learner, order = UCRL3(len(values), 1, DELTA), np.argsort(values)
    learner.supports[0, 0] = support = np.flatnonzero(seen).tolist()
    learner.p_lower[0, 0] = {x: low[x] for x in support}
    learner.p_upper[0, 0] = {x: high[x] for x in support} | {"out": high[~seen].max(initial=0)}
    law = learner.max_proba(order, 0, 0, learner.computeSupport(0, 0, values, order, kappa))
    return [law.get(x, 0) for x in range(len(values))]


def ucrl3_interval(successes: int, trials: int, delta: float) -> tuple[float, float]:
    """An entry's interval may spend three times the level `deltaSA`."""
    learner = UCRL3(1, 1, DELTA)
    learner.deltaSA, learner.Nk[0, 0] = delta / 3, trials
    learner.supports[0, 0], learner.p_estimate[0, 0] = [0], {0: successes / trials}
    learner.compute_ranges()
    return learner.p_lower[0, 0][0], learner.p_upper[0, 0][0]


def ucrl2b_interval(successes: int, trials: int, delta: float) -> tuple[float, float]:
    learner, given = UCRL2B(1, 1, DELTA), (successes / trials, trials, delta)
    return learner.q_lower(*given), learner.q_upper(*given)


def ucrl2_planner(
    rewards: Array, centre: Array, radius: Array, precision: float, start: Array | None = None
) -> tuple[Array, Array]:
    learner = UCRL2(*rewards.shape, DELTA)
    learner.p_distances = radius
    if start is not None:
        learner.u = start
    learner.EVI(rewards, centre, precision)
    return learner.policy, learner.u


class Live:
    def start(self, name: str, states: int, actions: int, state: int) -> None:
        np.random.seed(0)  # noqa: NPY002, as the package draws from the global generator
        self.episodes = 0
        if name == "UCB":  # √(log(1/δ(t))/(2n)) with δ(t) = 1/t⁴ is the radius of UCB1
            self.learner = UCB(actions, lambda time: 1 / time**4)
        else:
            self.learner = LEARNERS[name](states, actions, DELTA)
            self.plan, self.learner.new_episode = self.learner.new_episode, self.counted_plan
        self.learner.reset(state)

    def counted_plan(self) -> None:
        self.episodes += 1
        self.plan()

    def play(self, state: int, last_step: dict[str, Any] | None) -> tuple[int, int]:
        if last_step:
            self.learner.update(*last_step["step"])
        return self.learner.play(state), self.episodes

    def expose(self) -> dict[str, Any]:
        it = self.learner
        shown = {"policy": it.policy, "values": it.u}
        if isinstance(it, UCRL2B):
            return {**shown, "reward_high": it.r_upper, "low": it.p_lower, "high": it.p_upper}
        if isinstance(it, UCRL3):
            states = range(it.nS)
            low = [[[ends.get(x, 0) for x in states] for ends in row] for row in it.p_lower]
            high = [[[e.get(x, e["out"]) for x in states] for e in row] for row in it.p_upper]
            return {**shown, "reward_high": it.r_upper, "low": low, "high": high}
        n = np.maximum(1, it.Nk)
        top, shown["centre"] = it.Rk / n + it.r_distances, it.Pk / n[..., None]
        if isinstance(it, UCRL2):
            return {**shown, "reward_high": np.minimum(1, top), "l1_radius": it.p_distances}
        return {**shown, "reward_high": top, "kl_radius": it.p_distances}


if __name__ == "__main__":
    live = Live()
    for line in sys.stdin:
        name, *given = json.loads(line)
        function = globals().get(name) or getattr(live, name)
        with contextlib.redirect_stdout(None), np.errstate(all="ignore"):
            answer = function(*(np.array(x) if isinstance(x, list) else x for x in given))
        print(json.dumps(answer, default=lambda array: array.tolist()), flush=True)
