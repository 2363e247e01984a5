"""What the manual's sets cost in probability, by the tail bounds in docs/tail-bounds.md.

No constant is read from a learner: the claims check separately that its sets are the manual's.
Each cost covers one pair at all times. Arb is used for its range: 2^S overflows a float.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from optimist_core.algorithms.bandits import KLUCB, UCB, UCB1, Bandit, Elimination
from optimist_core.algorithms.base import Algorithm
from optimist_core.algorithms.ucrl import UCRL2
from optimist_core.task import Task
from optimist_verification import manual
from optimist_verification.claim import Refuted, require


class Cost(NamedTuple):
    reward: arb
    transition: arb


def cost(algorithm: Algorithm, task: Task) -> Cost:
    require(algorithm.name in COSTS, f"no union bound is stated for {algorithm}")
    return COSTS[algorithm.name](algorithm, task)


def total_cost(algorithm: Algorithm, task: Task) -> float:
    return float(_colours(task) * sum(cost(algorithm, task)))


def _colours(task: Task) -> int:
    return len(np.unique(task.colouring_or_trivial.colours[task.available]))


def _sizes(task: Task) -> tuple[int, int, arb]:
    return task.states, task.actions, arb(task.delta)


def _power_sum(power: float, scale: arb, first: int) -> arb:
    """Σ (scale·t)^−power over t ≥ first."""
    return scale ** arb(-power) * arb(power).zeta(first)


def _ageing_l1(support: int, reward: tuple[float, arb], l1: tuple[float, arb]) -> Cost:
    """Each radius is √(weight·log(scale·t)/n), and is given as its weight and scale."""
    subsets = arb(2) ** support - 2
    return Cost(
        2 * _power_sum(2 * reward[0], reward[1], 2), subsets * _power_sum(l1[0] / 2, l1[1], 2)
    )


def _ucrl2(algorithm: UCRL2, task: Task) -> Cost:
    S, A, delta = _sizes(task)
    if algorithm.radii == "laplace":
        d = delta / (2 * S * A)
        return Cost(d / 2, d / 2 if S > 1 else arb(0))
    reward, l1 = {"jaksch": (3.5, 14), "tutorial": (3, 12)}[algorithm.radii]
    return _ageing_l1(S, (reward, 2 * S * A / delta), (l1 * S, 2 * A / delta))


def _colored_ucrl2(algorithm: Algorithm, task: Task) -> Cost:
    B, C, delta = int(task.colouring_or_trivial.support), _colours(task), arb(task.delta)
    return _ageing_l1(B, (3.5, 2 * C / delta), (56 * B, 4 * C / delta))


def _uccrl(algorithm: Algorithm, task: Task) -> Cost:
    S, A, delta = _sizes(task)
    return _ageing_l1(S, (3.5, 2 * S * A / delta), (56 * S, 2 * A / delta))


def _ucrl3(algorithm: Algorithm, task: Task) -> Cost:
    d = arb(manual.ucrl3_level(task.states, task.actions, task.delta))
    return Cost(3 * d, 3 * d * task.states)


def _ucrl_mix(algorithm: Algorithm, task: Task) -> Cost:
    """`mixture_shares` adds up how each d is spent."""
    d = arb(task.delta) / (2 * int(task.available.sum()))
    return Cost(d, d)


def _ucrl2b(algorithm: Algorithm, task: Task) -> Cost:
    S, A, delta = _sizes(task)
    interval = 3 * _power_sum(2, 6 * S * A / delta, 1)
    return Cost(interval, interval * S)


def _scal(algorithm: Algorithm, task: Task) -> Cost:
    S, A, delta = _sizes(task)
    interval = 3 * _power_sum(49 / 9, 2 * S * A / delta, 2)
    return Cost(interval, interval * S)


def _scal_plus(algorithm: Algorithm, task: Task) -> Cost:
    """In place of a set of laws, the one number (p̂ − p)·h*."""
    S, A, delta = _sizes(task)
    interval = 2 * _power_sum(2, 20 * S * A / delta, 1)
    return Cost(interval, interval)


def _kl_ucrl(algorithm: Algorithm, task: Task) -> Cost:
    (S, A, delta), log_T = _sizes(task), arb(max(6, task.horizon)).log()
    z = 2 * ((4 * S * A * log_T / delta).log() / 1.99).sqrt()
    w = (z / 2).min(arb(2.5))
    mass = (2 * arb.pi()).sqrt() * (w / arb(2).sqrt()).erf()
    reward = (log_T + 2 * ((z + w) / (z - w)).log()) * z * (-z * z / 2).exp() / mass
    B = 1 + (2 * S * S * A * log_T / delta).log()
    C_P = S * (B + (B + 1 / log_T).log() * (1 + 1 / (B + 1 / log_T)))
    eta, tilt = arb(1.1), arb(0.85)
    moment = ((1 + tilt) / (1 - tilt)) ** (S - 1)
    ball = (1 + log_T / eta.log()) * moment * (-tilt * C_P / eta).exp()
    return Cost(reward, ball if S > 1 else arb(0))


COSTS: dict[str, Callable[[Any, Task], Cost]] = {
    "ucrl2": _ucrl2,
    "colored-ucrl2": _colored_ucrl2,
    "uccrl": _uccrl,
    "ucrl3": _ucrl3,
    "ucrl-mix": _ucrl_mix,
    "ucrl2b": _ucrl2b,
    "scal": _scal,
    "scal-plus": _scal_plus,
    "kl-ucrl": _kl_ucrl,
}


def arm_cost(algorithm: Bandit, task: Task) -> float:
    """Of one arm's interval, or of its upper end if the rule is KL-UCB."""
    _, K, delta = _sizes(task)
    match algorithm:
        case Elimination():
            return float(delta / (2 * K) * arb(2).zeta())
        case UCB():
            return float(2 * _power_sum(4, 1 / delta, K + 1))
        case UCB1():
            return float(2 * _power_sum(4, arb(1), K))
        case KLUCB(c=c):
            plays = np.maximum(3, np.arange(K, K + task.horizon))
            return float(np.sum(1 / (plays * np.log(plays) ** c)))
    raise Refuted(f"no union bound is stated for {algorithm}")
