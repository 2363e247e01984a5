"""The fast twin's sets miss no more often than their shares of δ, and the shares add up."""

from itertools import product

import numpy as np
from scipy import sparse

from optimist_core.algorithms.bandits import KLUCB, UCB, UCB1, Elimination
from optimist_core.algorithms.base import Optimistic
from optimist_core.algorithms.span_bounded import SCALPlus
from optimist_core.mdp import MDP
from optimist_core.task import Task
from optimist_verification.certificates.snapshots import certify_snapshot
from optimist_verification.claim import Effort, claim, require
from optimist_verification.coverage.exact import Part, Probe, bandit_miss
from optimist_verification.coverage.mixture_shares import measured_shares
from optimist_verification.coverage.union_bounds import arm_cost, cost, total_cost
from optimist_verification.differential.bandits import require_stated_radii
from optimist_verification.strategies import Snapshot
from optimist_verification.subjects import unscored_job, variants_of

MEANS = (0, 1e-4, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1 - 1e-4, 1)
LAWS = (
    (1 / 3, 1 / 3, 1 / 3),
    (0.05, 0.6, 0.35),
    (0.01, 0.98, 0.01),
    (0, 0.9, 0.1),
    (0, 0.98, 0.02),
    (0.97, 0.02, 0.01),
    (0.98, 0.02, 0),
)
DELTAS = (0.05, 0.9)
ROUNDING = 1e-12


def sets_to_check() -> list[tuple[Optimistic, Part]]:
    """SCAL+'s bonus, with next to no span, is an interval for the reward."""
    parts: tuple[Part, ...] = ("reward", "transition")
    with_sets = [algorithm for algorithm in variants_of(Optimistic) if algorithm.has_sets]
    return [*product(with_sets, parts), (SCALPlus(span=1e-9), "reward")]


def share_used(what: str, miss: float, share: float) -> float:
    require(miss <= share, f"{what} misses with probability {miss:.3g}, above its {share:.3g}")
    return miss / share


def _share(probe: Probe, part: Part) -> float:
    """A cost below 1e-80 is too small to tell from what the sum over paths neglects."""
    return max(1e-80, float(getattr(cost(probe.algorithm, probe.task), part)))


@claim("Exact coverage: every learner's sets, on two outcomes", "computed")
def two_outcomes(effort: Effort) -> str:
    used = []
    for (algorithm, part), delta in product(sets_to_check(), DELTAS):
        probe = Probe(algorithm, 2, delta, effort.size(1000, 10**5))
        for p in MEANS:
            what = f"the {part} set of {algorithm} at p = {p}, delta = {delta}"
            used.append(share_used(what, probe.bernoulli_miss(part, p), _share(probe, part)))
    return (
        f"{len(sets_to_check())} sets, {len(MEANS)} means from 0 to 1, delta in {DELTAS}, all "
        f"paths to n = {probe.samples:,}: at most {max(used):.0%} of a set's share is used"
    )


@claim("Exact coverage: L1 balls, KL balls, boxes and rewards, on three outcomes", "computed")
def three_outcomes(effort: Effort) -> str:
    used, delta = [], max(DELTAS)
    for algorithm, part in sets_to_check():
        probe = Probe(algorithm, 3, delta, effort.size(60, 300))
        for law in LAWS:
            what = f"the {part} set of {algorithm} for the law {law}"
            used.append(share_used(what, probe.miss(part, np.array(law)), _share(probe, part)))
    return (
        f"{len(sets_to_check())} sets, {len(LAWS)} laws, delta = {delta}, all paths to n = "
        f"{probe.samples}: at most {max(used):.0%} of a set's share is used"
    )


def bandit_task(arms: int, delta: float, horizon: int) -> Task:
    return Task(np.ones((1, arms), bool), (0, 1), delta, horizon)


@claim("Exact coverage: the bounds of UCB, UCB1, KL-UCB and elimination", "computed")
def bandit_bounds(effort: Effort) -> str:
    samples, used = effort.size(1000, 10**5), []
    for algorithm, delta in [*product((UCB(), Elimination()), DELTAS), (UCB1(), 1), (KLUCB(), 1)]:
        task = bandit_task(2, delta, samples)
        for p in MEANS:
            miss = bandit_miss(algorithm, task, p, samples)
            used.append(share_used(f"{algorithm} at p = {p}", miss, arm_cost(algorithm, task)))
    return (
        f"2 arms, {len(MEANS)} means from 0 to 1, delta in {DELTAS}, all paths to n = {samples:,}: "
        f"at most {max(used):.0%} of an arm's share is used"
    )


def union_bound(algorithm: Optimistic, mdp: MDP, delta: float, horizon: int) -> float:
    return total_cost(algorithm, unscored_job(algorithm, mdp, horizon, 0, delta).task)


def require_stated_sets(delta: float) -> None:
    """The costs are those of the manual's sets, so the fast twin must fit no narrower ones."""
    for part, spent in zip(("reward", "law"), measured_shares(delta), strict=True):
        require(spent <= 1 + 1e-6, f"ucrl-mix's shares for a {part} add up to {spent:.3f}, not 1")
    counts = np.array([[[300, 0, 0], [9000, 900, 100]], [[0, 5, 1], [4e4, 6e4, 0]], [[0] * 3] * 2])
    mean, variance = np.array([[[0.5, 0.3], [0.1, 0.7], [0, 0]], [[0, 0.2], [0.05, 0.01], [0, 0]]])
    task = Task(np.ones((3, 2), bool), (0, 1), delta, 10**6)
    for algorithm in variants_of(Optimistic):
        certify_snapshot(algorithm, Snapshot(task, counts.astype(np.int64), mean, variance, 10**3))
    require_stated_radii(bandit_task(3, delta, 10**6), n=300, t=10**4)


def _ring(states: int, actions: int) -> MDP:
    """No two pairs are alike, and each may move to either of two states."""
    pair = np.repeat(np.arange(states * actions), 2)
    target = (pair // actions + np.tile([0, 1], states * actions)) % states
    laws = sparse.coo_array((np.full(len(pair), 0.5), (pair, target)))
    return MDP(laws, np.linspace(0, 1, states * actions).reshape(states, actions))


@claim("Union bounds: each learner's shares add up to at most delta", "computed")
def union_bounds(effort: Effort) -> str:
    shapes = [(1, 1), (1, 5), (2, 1), (6, 2), (100, 4)] + [(2000, 10)] * effort.full
    settings = list(product((1e-12, 0.05, 0.999), (10**3, 10**12)))
    variants, rules = variants_of(Optimistic), (UCB(), Elimination())
    for delta in DELTAS:
        require_stated_sets(delta)
    for shape in shapes:
        mdp = _ring(*shape)
        for delta, horizon in settings:
            task = bandit_task(mdp.available.size, delta, horizon)
            totals = {str(rule): task.actions * arm_cost(rule, task) for rule in rules}
            totals |= {str(one): union_bound(one, mdp, delta, horizon) for one in variants}
            for name, total in totals.items():
                require(
                    total <= delta * (1 + ROUNDING),
                    f"with (S, A) = {shape}, the shares of {name} add up to {total}, not {delta}",
                )
    return (
        f"{len(variants)} variants, UCB and elimination; S from 1 to {shapes[-1][0]:,}, delta from "
        "1e-12 to 0.999, T from 1e3 to 1e12; given the tail bounds of docs/tail-bounds.md. The "
        "fitted sets are compared with the manual's at one size, and ucrl-mix's shares are measured"
    )
