"""Demonstrations for docs/corrections.md. Each shows that a statement needs the change we made."""

from fractions import Fraction

import numpy as np

from optimist_core.algorithms.bandits import UCB1
from optimist_core.algorithms.span_bounded import UCCRL
from optimist_core.colouring import Colouring, exact_colouring
from optimist_core.environments.bandits import bandit
from optimist_core.environments.grids import torus
from optimist_core.environments.lower_bounds import lower_bound
from optimist_core.mdp import MDP
from optimist_fast.solvers.iteration import value_iteration
from optimist_fast.solvers.optimal import solve
from optimist_reference import bounds
from optimist_reference.learners import ucrl3
from optimist_reference.secretary import secretary_best_cutoff, secretary_success
from optimist_verification import manual
from optimist_verification.claim import Effort, claim, require, require_close
from optimist_verification.coverage.paths import ever_outside
from optimist_verification.theorems import play

S, A, DELTA = 6, 2, 0.05
MEANS = (0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.95, 0.99, 0.999)


def sub_gaussian_miss(p: float, level: float, samples: int, swapped: bool = False) -> float:
    """The probability that UCRL3's set C2, with radius β_n(level), ever excludes the true p."""
    n = np.arange(1, samples + 1)
    beta = np.array([ucrl3.beta(size, level) for size in n.tolist()])
    below, above = ucrl3.g(p), ucrl3.g_underline(p)
    if swapped:
        below, above = above, below
    return ever_outside(p, n * (p - beta * np.sqrt(below)), n * (p + beta * np.sqrt(above)))


@claim("Correction: UCRL3's sub-Gaussian set covers with our sides, not swapped", "computed")
def sub_gaussian_sides(effort: Effort) -> str:
    samples, d = effort.size(10**4, 10**5), manual.ucrl3_level(S, A, DELTA)
    ours = max(sub_gaussian_miss(p, d / 2, samples) for p in MEANS)
    swapped, as_printed = (
        sub_gaussian_miss(0.99, level, samples, swapped=True)
        for level in (d / 2, DELTA / (2 * S * A))
    )
    require(ours <= d, f"our set misses with probability {ours:.2e}, above its share {d:.2e}")
    require(swapped > d, f"the swapped set misses with probability {swapped:.2e} only")
    require(as_printed > DELTA, f"the slides' set misses with probability {as_printed:.2e} only")
    return (
        f"S = {S}, A = {A}, delta = {DELTA}, all paths to n = {samples:,}; one entry's share is "
        f"{d:.1e}: ours misses at most {ours:.1e} over {len(MEANS)} means; swapped, at p = 0.99, "
        f"{swapped:.1e}, and {as_printed:.1e} at the slides' level"
    )


@claim("Correction: UCRL3 puts no floor of 2^(-1/n) under a lower end", "computed")
def no_floor(effort: Effort) -> str:
    p, n = 0.4, np.arange(1, 101)
    miss = ever_outside(p, 0 * n, np.where(p < 2 ** (-1 / n), n - 1, n))
    require(miss > DELTA, f"the floor misses with probability {miss} only")
    return f"at p = {p} the floor alone misses with probability {miss:.2f}, whatever delta is"


@claim("Correction: UCB1's bound needs its constant term, and not Wald's lemma", "tested")
def ucb1_constant(effort: Effort) -> str:
    mdp, horizon = bandit(means=(0.2, 0.7)), 1000
    gaps, records = solve(mdp).gaps, play(UCB1(), mdp, [1, horizon], range(20), effort.seed)
    for record in records:
        require_close("regret", record.pseudo_regret[-1], np.sum(gaps * record.visits), 1e-9)
    first, bound = records[0].pseudo_regret[0], bounds.ucb1_expected_regret(gaps.ravel(), 1)
    require(0 < first <= bound, f"the first step costs {first}")
    return (
        f"at T = 1, where 8 log T/gap is 0, the regret is {first:.1f}; in 20 runs, pseudo-regret "
        "is the sum of gaps times pulls on every path"
    )


@claim("Correction: the lower-bound MDP does not force regret 0.015 sqrt(DSAT)", "computed")
def lower_bound_constant(effort: Effort) -> str:
    size, horizon = (10, 10, 20), 2000
    family = [lower_bound(*size, horizon, seed) for seed in range(3)]
    regret = horizon * solve(family[0]).gain[0] - min(
        _first_action_earns(m, horizon) for m in family
    )
    ours, quoted = (
        bounds.unavoidable_regret(*size, horizon),
        0.015 * np.sqrt(np.prod(size) * horizon),
    )
    require(ours < regret < quoted, f"always playing action 0 has regret {regret}")
    return (
        f"S = A = 10, D = 20, T = {horizon:,}: always playing action 0 has expected regret at most "
        f"{regret:.1f}, below {quoted:.1f}; our bound is {ours:.1f}"
    )


def _first_action_earns(mdp: MDP, horizon: int) -> float:
    fixed = MDP(mdp.transitions[:: mdp.actions], mdp.rewards[:, :1])
    return float(value_iteration(fixed, horizon).values[-1, mdp.start])


@claim("Correction: an aperiodic optimal policy does not make value iteration converge", "computed")
def periodic_iterates(effort: Effort) -> str:
    left, right, rest = np.eye(3)
    mdp = MDP([[right, right], [left, rest], [rest, left]], np.array([[1, 1], [0, 0], [0.5, 0]]))
    increments = np.diff(value_iteration(mdp, 1000).values, axis=0)
    require_close("optimal gain", solve(mdp).gain, np.full(3, 0.5), 1e-12)
    require_close("increments", increments[-2:], [[1, 0, 0.5], [0, 1, 0.5]])
    return "3 states, 1,000 sweeps: the increments alternate between (1, 0, 0.5) and (0, 1, 0.5)"


@claim("Correction: the optimal gain can depend on the start state", "computed")
def gain_by_state(effort: Effort) -> str:
    gain = solve(MDP([[[0, 0.5, 0.5]], [[0, 1, 0]], [[0, 0, 1]]], [[0], [0], [1]])).gain
    require_close("optimal gain", gain, [0.5, 0, 1], 1e-12)
    return "a fair coin between two absorbing states that pay 0 and 1: the gains are 0.5, 0 and 1"


@claim("Correction: colours need translations to pool the cells of a grid", "computed")
def translations(effort: Effort) -> str:
    mdp = torus(5)
    translated = exact_colouring(mdp)
    require(not translated.violations(mdp), "the colouring is not valid with its translations")
    require(bool(Colouring(translated.colours).violations(mdp, 1)), "it needs no translations")
    return (
        f"a 5 x 5 torus has {len(np.unique(translated.colours))} colours with translations; "
        "without them, laws of one colour are more than 1 apart in L1"
    )


@claim("Correction: UCCRL has regret when the Hoelder constant L is 0", "tested")
def uccrl_factor(effort: Effort) -> str:
    (record,) = play(UCCRL(span=1), bandit(means=(0.2, 0.7)), [10**4], range(1), effort.seed)
    require(record.pseudo_regret[-1] > 0, "there was no regret")
    return (
        "one cell, rewards that ignore the state, T = 10,000: pseudo-regret "
        f"{record.pseudo_regret[-1]:.0f}, where a bound with the factor HL is 0"
    )


@claim("Correction: UCRL2's sample complexity holds with 34 in place of 49", "computed")
def sample_complexity(effort: Effort) -> str:
    shares = [
        float(manual.ucrl2_bound(states, actions, diameter, steps, delta)) / (epsilon * steps)
        for states, actions, diameter in ((2, 1, 1), (6, 2, 15), (1000, 10, 1e4))
        for epsilon in (1, 1e-3)
        for delta in (1e-9, 0.999)
        for steps in [bounds.ucrl2_steps(states, actions, diameter, epsilon, delta)]
    ]
    require(max(shares) <= 1, f"the regret bound is {max(shares)} times epsilon T")
    return (
        f"{len(shares)} settings: at that T the regret bound is at most {max(shares):.2f} epsilon T"
    )


@claim("Correction: the secretary rule's 37% is a limit", "computed")
def secretary_limit(effort: Effort) -> str:
    best = [secretary_success(n, secretary_best_cutoff(n)) for n in (3, 10, 100)]
    require(best[0] == Fraction(1, 2) > best[1] > best[2] > 1 / np.e, f"the rates are {best}")
    return "the best rates for 3, 10 and 100 options: " + ", ".join(f"{float(p):.4f}" for p in best)
