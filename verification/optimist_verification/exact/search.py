"""Find an exact solution by policy iteration in FLINT's rationals. Nothing here is trusted."""

from collections.abc import Callable, Collection
from fractions import Fraction
from operator import sub
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from optimist_core.arrays import Flags
from optimist_core.mdp import MDP
from optimist_core.options import checked
from optimist_reference.solvers.structure import reachable, recurrent_classes
from optimist_verification.exact.checker import ExactSolution, Model, check, rational_model

Vector = list[fmpq]
Law = dict[int, fmpq]
Laws = list[dict[int, Law]]


@checked
def solve_exactly(mdp: MDP) -> ExactSolution:
    """Solve the model in fractions, and return the solution only if its proof checks."""
    solution = propose(rational_model(mdp))
    check(solution)
    return solution


def propose(model: Model) -> ExactSolution:
    """A solution with everything that `check` needs to prove it optimal."""
    laws = [{a: _rationals(action.law) for a, action in actions.items()} for actions in model]
    policy, vectors = _optimum(model, laws)
    gain, bias, timing = map(_fractions, vectors)
    reach = reachable(_edges([set().union(*actions.values()) for actions in laws]))
    if not reach.all():
        trap = np.flatnonzero(reach[reach.sum(axis=1).argmin()]).tolist()
        return ExactSolution(model, gain, bias, policy, None, timing, [], trap)
    times = [_fractions(_travel_times(laws, target)) for target in range(len(model))]
    return ExactSolution(model, gain, bias, policy, max(map(max, times)), timing, times, [])


def _optimum(model: Model, laws: Laws) -> tuple[list[int], tuple[Vector, Vector, Vector]]:
    """Each switch gains for all discounts near 1, so no policy comes twice."""
    rewards = [_rationals({a: action.reward for a, action in each.items()}) for each in model]
    policy = [max(each, key=each.__getitem__) for each in rewards]

    def score(state: int, action: int) -> tuple[fmpq, ...]:
        g, h, w = (_mean(laws[state][action], vector) for vector in (gain, bias, timing))
        return g, rewards[state][action] + h, w

    while True:
        chain = _Chain([laws[state][action] for state, action in enumerate(policy)])
        gain, bias = chain.gain_and_bias([rewards[s][a] for s, a in enumerate(policy)])
        _, timing = chain.gain_and_bias([-value for value in bias])
        if not _improve(policy, laws, score):
            return policy, (gain, bias, timing)


def _travel_times(laws: Laws, target: int) -> Vector:
    policy = _policy_that_reaches(laws, target)
    while True:
        played = [laws[state][action] for state, action in enumerate(policy)]
        times = _Stopped(played, {target}).total([fmpq(1)] * len(laws))

        def score(state: int, action: int, times: Vector = times) -> fmpq:
            return fmpq(0) if state == target else -_mean(laws[state][action], times)

        if not _improve(policy, laws, score):
            return times


def _policy_that_reaches(laws: Laws, target: int) -> list[int]:
    """Work outwards from the target, each state taking its likeliest step inwards."""
    policy = {target: min(laws[target])}
    while len(policy) < len(laws):
        inner = set(policy)
        for state in set(range(len(laws))) - inner:
            chances = {a: sum(law[x] for x in law.keys() & inner) for a, law in laws[state].items()}
            if any(chances.values()):
                policy[state] = max(chances, key=chances.__getitem__)
    return [policy[state] for state in range(len(laws))]


def _improve(policy: list[int], laws: Laws, score: Callable[[int, int], Any]) -> bool:
    """Switch wherever an action is strictly better, and say whether any was."""
    before = list(policy)
    for state, actions in enumerate(laws):
        scores = {action: score(state, action) for action in (policy[state], *actions)}
        policy[state] = max(scores, key=scores.__getitem__)
    return policy != before


class _Stopped:
    """A chain that stops at some states, one of which it is sure to reach."""

    def __init__(self, laws: list[Law], stops: Collection[int]) -> None:
        self.stops, self.matrix = stops, fmpq_mat(len(laws), len(laws))
        for state, law in enumerate(laws):
            self.matrix[state, state] = 1
            if state not in stops:
                for successor, chance in law.items():
                    self.matrix[state, successor] -= chance

    def total(self, rewards: Vector) -> Vector:
        """The expected sum of the rewards before the stop."""
        return self._solve([fmpq(0) if x in self.stops else r for x, r in enumerate(rewards)])

    def final(self, at_stops: dict[int, fmpq]) -> Vector:
        """The expected value at the stop."""
        return self._solve([at_stops.get(x, fmpq(0)) for x in range(self.matrix.nrows())])

    def _solve(self, right: Vector) -> Vector:
        return list(self.matrix.solve(fmpq_mat(len(right), 1, right)).entries())


class _Chain:
    """Long-run averages are those over one return to an anchor in each recurrent class."""

    def __init__(self, laws: list[Law]) -> None:
        self.laws, self.anchors = laws, recurrent_classes(_edges(laws)).argmax(axis=1).tolist()
        self.stopped = _Stopped(laws, self.anchors)
        self.return_times = self._per_return([fmpq(1)] * len(laws))

    def gain_and_bias(self, rewards: Vector) -> tuple[Vector, Vector]:
        gain = self._average(rewards)
        relative = self.stopped.total(list(map(sub, rewards, gain)))
        return gain, list(map(sub, relative, self._average(relative)))

    def _average(self, rewards: Vector) -> Vector:
        totals = self._per_return(rewards)
        return self.stopped.final({x: totals[x] / self.return_times[x] for x in self.anchors})

    def _per_return(self, rewards: Vector) -> dict[int, fmpq]:
        later = self.stopped.total(rewards)
        return {x: rewards[x] + _mean(self.laws[x], later) for x in self.anchors}


def _edges(successors: list[Any]) -> Flags:
    return np.array([[x in some for x in range(len(successors))] for some in successors])


def _mean(law: Law, values: Vector) -> fmpq:
    return sum((chance * values[x] for x, chance in law.items()), start=fmpq(0))


def _rationals(numbers: dict[int, Fraction]) -> dict[int, fmpq]:
    return {key: fmpq(number.numerator, number.denominator) for key, number in numbers.items()}


def _fractions(vector: Vector) -> list[Fraction]:
    return [Fraction(int(number.p), int(number.q)) for number in vector]
