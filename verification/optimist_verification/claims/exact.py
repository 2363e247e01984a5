"""Known models and the secretary problem, solved in fractions."""

from fractions import Fraction
from itertools import permutations
from math import factorial

import numpy as np

from optimist_core.arrays import Floats
from optimist_core.environments import ENVIRONMENTS
from optimist_core.mdp import MDP
from optimist_fast.solvers import distances, optimal, policies
from optimist_reference.secretary import secretary_best_cutoff, secretary_choice, secretary_success
from optimist_reference.solvers import optimal as reference_optimal
from optimist_reference.solvers import policies as reference_policies
from optimist_verification.claim import Effort, claim, require, require_close
from optimist_verification.exact.checker import ExactSolution
from optimist_verification.exact.search import solve_exactly

TOLERANCE = {"absolute": 1e-9, "relative": 1e-9}
NAMED = "riverswim two-state three-state span-example four-room two-room inventory secretary"


def tangled_model(generator: np.random.Generator, most_states: int = 6) -> MDP:
    """Few successors and few rewards, so that ties, periods and several classes are common."""
    states, actions = generator.integers(1, most_states + 1), generator.integers(1, 4)
    transitions = np.zeros((states, actions, states))
    block = generator.integers(1, states + 1)  # no move leads to an earlier block of states
    for state, action in np.ndindex(states, actions):
        count = generator.choice([1, 1, 1, 2, 3])
        successors = generator.integers(state - state % block, states, count)
        np.add.at(transitions[state, action], successors, 1 / count)
    return MDP(transitions, generator.integers(3, size=(states, actions)) / 2)


def penalised_model(generator: np.random.Generator) -> MDP:
    """A tangled model with a huge reward on some actions, a state, a trap or the way in."""
    tangled = tangled_model(generator)
    states, actions = tangled.available.shape
    laws = tangled.transitions.toarray().reshape(states, actions, states)
    rewards = generator.integers(129, size=(states, actions)) / 128
    huge, state = generator.choice([1e6, 1e10, 1e12, 1e20, 1e40]), generator.integers(states)
    kind = generator.choice(["actions", "state", "trap", "way in"])
    rewards[generator.random(rewards.shape) < 0.25 if kind == "actions" else state] = -huge
    if kind == "trap":
        laws[state] = np.arange(states) == state
    if kind == "way in" and states > 1:
        laws[:, :, state - 1] += laws[:, :, state]
        laws[:, :, state] = 0
        rewards[state] *= generator.choice([-1, 1])
    return MDP(laws, rewards)


def require_undisturbed(mdp: MDP) -> None:
    """Each state's figures are right to its own size, whatever other states pay."""
    exact = solve_exactly(mdp)
    gain, bias = np.array(exact.gain, float), np.array(exact.bias, float)
    size, gaps = 1 + abs(gain), _exact_gaps(exact, mdp.actions)
    at_stake = (mdp.transitions @ abs(bias)).reshape(gaps.shape)
    for solver, evaluator in ((optimal, policies), (reference_optimal, reference_policies)):
        solution = solver.solve(mdp)
        for found in (solution, evaluator.evaluate(mdp, np.eye(mdp.actions)[solution.policy])):
            require_close("gain", found.gain / size, gain / size, 1e-12)
            require_close("bias", found.bias / size, bias / size, **TOLERANCE)
        slack = size[:, None] + 1e-3 * at_stake
        require_close("gaps", solution.gaps / slack, gaps / slack, **TOLERANCE)


def _exact_gaps(exact: ExactSolution, actions: int) -> Floats:
    gaps, g, h = np.full((len(exact.model), actions), np.inf), exact.gain, exact.bias
    for state, choices in enumerate(exact.model):
        for action, (reward, law) in choices.items():
            if sum(chance * g[x] for x, chance in law.items()) == g[state]:
                later = sum((chance * h[x] for x, chance in law.items()), Fraction(0))
                gaps[state, action] = g[state] + h[state] - reward - later
    return gaps


def require_certified(mdp: MDP) -> None:
    """The fast twin's gain, bias and diameter are those proved in fractions."""
    exact, fast = solve_exactly(mdp), optimal.solve(mdp)
    require_close("gain", fast.gain, np.array(exact.gain, float), **TOLERANCE)
    require_close("bias", fast.bias, np.array(exact.bias, float), **TOLERANCE)
    diameter = np.inf if exact.diameter is None else float(exact.diameter)
    require_close("diameter", distances.diameters(mdp).overall, diameter, **TOLERANCE)


@claim("Gain, bias and diameter in fractions are optimal, and the fast ones match", "certified")
def exact_solutions(effort: Effort) -> str:
    generator = np.random.default_rng(effort.seed)
    named = [ENVIRONMENTS[name]() for name in NAMED.split()]
    tangled = [tangled_model(generator) for _ in range(effort.size(40, 2000))]
    for mdp in named + tangled:
        require_certified(mdp)
    return (
        f"{len(named)} named models and {len(tangled)} random ones of up to 6 states, with ties, "
        "periods and several classes; floats match to 1e-9"
    )


@claim("Huge rewards leave both twins' gain, bias and gaps as they are in fractions", "tested")
def huge_rewards(effort: Effort) -> str:
    generator, count = np.random.default_rng(effort.seed), effort.size(60, 2000)
    for _ in range(count):
        require_undisturbed(penalised_model(generator))
    return f"{count} random models of up to 6 states, with rewards of size 1e6 to 1e40 in places"


def require_formulas(n: int) -> None:
    """The secretary formulas equal a count over all orders of the candidates."""
    wins = [
        sum(order[secretary_choice(order, cutoff)] == n - 1 for order in permutations(range(n)))
        for cutoff in range(n)
    ]
    for cutoff, count in enumerate(wins):
        counted, formula = Fraction(count, factorial(n)), secretary_success(n, cutoff)
        require(counted == formula, f"n = {n}, cut-off {cutoff}: counted {counted}, not {formula}")
    best, named = wins.index(max(wins)), secretary_best_cutoff(n)
    require(best == named, f"n = {n}: the best cut-off is {best}, not {named}")


@claim("The secretary rule's success and best cut-off are exact", "computed")
def all_orders(effort: Effort) -> str:
    largest = effort.size(6, 8)
    for n in range(1, largest + 1):
        require_formulas(n)
    return f"every cut-off on every order of 1 to {largest} candidates, in exact fractions"
