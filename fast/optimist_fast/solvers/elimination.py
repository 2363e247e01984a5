"""A sparse chain in decimal numbers, for when its values are too large for pairs of floats.

States are taken out one by one, and their moves handed to the states that lead to them. Nothing is
subtracted on the way, so the time to the end is accurate however large, and tells how many digits
the other values need.
"""

import decimal
import itertools
from decimal import Decimal

from scipy.sparse import csgraph

from optimist_core.arrays import Flags
from optimist_fast.solvers.linear import IllConditioned
from optimist_fast.solvers.moves import Moves

MAX_UPDATES = 3 * 10**7
SPARE_DIGITS = 60

Law = dict[int, Decimal]
Vector = list[Decimal]

ZERO, ONE = Decimal(0), Decimal(1)


def laws_of(moves: Moves) -> list[Law]:
    """Each row's chances to go to another state, out of a sum of 1 in the current precision."""
    targets, chances = moves.target.tolist(), list(map(Decimal, moves.matrix.data.tolist()))
    rows, laws = itertools.pairwise(moves.matrix.indptr.tolist()), []
    for state, (first, end) in zip(moves.origin.tolist(), rows, strict=True):
        whole = sum(chances[first:end])
        laws.append(
            {targets[i]: chances[i] / whole for i in range(first, end) if targets[i] != state}
        )
    return laws


def drift(law: Law, state: int, values: Vector) -> Decimal:
    """Σ p·(u(x) − u(s))."""
    return sum((chance * (values[x] - values[state]) for x, chance in law.items()), ZERO)


class Stopped:
    """A chain that stops once it leaves the states `inside`, as it surely does.

    It raises the precision of the current decimal context to what its values need.
    """

    def __init__(self, chain: Moves, inside: Flags, extra_digits: int = 0) -> None:
        order = csgraph.reverse_cuthill_mckee(chain.matrix)
        self.order: list[int] = order[inside[order]].tolist()
        context = decimal.getcontext()
        while True:
            self.laws = laws_of(chain)
            self._eliminate([dict(law) for law in self.laws])
            self.times = self.total([ONE] * chain.states)
            needed = SPARE_DIGITS + extra_digits + 3 * max(self.times).adjusted()
            if needed <= context.prec:
                return
            context.prec = needed + SPARE_DIGITS

    def total(self, rewards: Vector, at_end: Vector | None = None) -> Vector:
        """The expected sum of the rewards until the stop, plus `at_end` of where that is."""
        carried, values = list(rewards), list(at_end or [ZERO] * len(rewards))
        for state, leaving, _, entering in self.steps:
            carried[state] /= leaving
            for source, chance in entering.items():
                carried[source] += chance * carried[state]
        for state, _, onward, _ in reversed(self.steps):
            values[state] = sum((share * values[x] for x, share in onward.items()), carried[state])
        return values

    def visits(self, arriving: Vector) -> Vector:
        """The expected steps in each state inside, and the mass that stops at each other state."""
        mass = list(arriving)
        for state, _, onward, _ in self.steps:
            for target, share in onward.items():
                mass[target] += mass[state] * share
        for state, leaving, _, entering in reversed(self.steps):
            returning = (mass[source] * chance for source, chance in entering.items())
            mass[state] = sum(returning, mass[state]) / leaving
        return mass

    def _eliminate(self, laws: list[Law]) -> None:
        sources: list[set[int]] = [set() for _ in laws]
        for state in self.order:
            for target in laws[state]:
                sources[target].add(state)
        self.steps: list[tuple[int, Decimal, Law, Law]] = []
        updates = 0
        for state in self.order:
            updates += len(sources[state]) * len(laws[state])
            if updates > MAX_UPDATES:
                raise IllConditioned
            leaving = sum(laws[state].values(), ZERO)
            onward = {target: chance / leaving for target, chance in laws[state].items()}
            entering = {source: laws[source].pop(state) for source in sources[state]}
            for target, share in onward.items():
                others = sources[state] - {target}
                for source in others:
                    laws[source][target] = laws[source].get(target, ZERO) + entering[source] * share
                sources[target] |= others
                sources[target].discard(state)
            self.steps.append((state, leaving, onward, entering))
