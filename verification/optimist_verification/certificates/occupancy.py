"""The optimistic gain as one convex program, with no value iteration.

Let q(s, a, x) be the long-run share of steps that play (s, a) and move to x, and m = Σ_x q.
Maximise Σ m·r̃ over q ≥ 0 of total mass 1, with as much flow into each state as out of it, and with
q/m in the pair's set. Multiplied through by m, that last condition is convex in q.
"""

from typing import Any

import cvxpy as cp
import numpy as np

from optimist_core.arrays import Flags, Floats
from optimist_reference.sets.box import Boxes
from optimist_reference.sets.kl import KLBalls
from optimist_reference.sets.l1 import L1Balls
from optimist_reference.sets.point import Points
from optimist_verification.claim import require


def optimistic_gain(rewards: Floats, sets: object, available: Flags) -> float:
    """The largest gain of any policy in any plausible model, from the best start."""
    states, owner = len(available), np.nonzero(available)[0]
    q = cp.Variable((len(owner), states), nonneg=True)
    m = cp.sum(q, axis=1)
    balance = [cp.sum(m) == 1, cp.sum(q, axis=0) == m @ np.eye(states)[owner]]
    objective = cp.Maximize(m @ rewards[available])
    program = cp.Problem(objective, balance + scaled_constraints(sets, available, q, m))
    program.solve(cp.HIGHS if program.is_qp() else cp.CLARABEL)
    require(program.status == cp.OPTIMAL, f"the occupancy program ended as {program.status}")
    return float(program.value)


def scaled_constraints(sets: object, available: Flags, q: Any, m: Any) -> list[Any]:
    """That each row of q/m lies in its pair's set. `sets` is in the reference's form."""
    match sets:
        case Points():
            return [q == cp.diag(m) @ sets.law[available]]
        case Boxes():
            return [q >= cp.diag(m) @ sets.low[available], q <= cp.diag(m) @ sets.high[available]]
        case L1Balls():
            added = cp.Variable(q.shape, nonneg=True)
            within = 2 * cp.sum(added, axis=1) <= cp.multiply(m, sets.radius[available])
            return [q <= cp.diag(m) @ sets.centre[available] + added, within]
        case KLBalls():
            p, radius = sets.centre[available], sets.radius[available]
            return [
                cp.sum(cp.rel_entr(m[i] * p[i, seen], q[i, seen])) <= m[i] * radius[i]
                for i in np.flatnonzero(np.isfinite(radius))
                for seen in [np.flatnonzero(p[i])]
            ]
    raise NotImplementedError(type(sets))
