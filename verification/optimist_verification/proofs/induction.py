"""The maximisers' loops keep their invariants, for any number of states and of successors.

Sizes and indices are symbols here, and an array gives a new symbol for each index. For an
arbitrary k, let Q be the mass that a kernel has put on the k best states. In the end it is

    min(1, radius/2 + the centre's mass there)                     for a ball and k ≥ 1,
    the lower ends there + min(1 − Σ low, the room there)          for a box,

which no law in the set can exceed. The steps take for granted what `rank_states` leaves.
"""

import ast
import inspect
import textwrap
from collections.abc import Callable
from itertools import groupby
from types import SimpleNamespace
from typing import Any, NamedTuple

from optimist_fast.sets import box, l1
from optimist_verification.proofs.executor import assume, define, implies, new_name, prove
from optimist_verification.proofs.inputs import exact
from optimist_verification.proofs.reals import Real, coefficients, integer, real, symbol

_FRAME = """
def fragment({variables}):
    for _ in (0,):
        pass
    else:
        return Outcome("end", locals())
    return Outcome("break", locals())
"""
Kernel = Callable[..., Any]
STATES, K, PAIR, SLOT = map(integer, ("states", "k", "pair", "slot"))


class Outcome(NamedTuple):
    how: str  # "end", "break" or "return"
    variables: dict[str, Any]  # after a return, only "result"


class Fragment:
    """Statements of a kernel, run with its own globals except for the given `replacements`."""

    def __init__(self, kernel: Kernel, body: list[ast.stmt], replacements: dict[str, Any]) -> None:
        self._names = kernel.__code__.co_varnames
        frame: Any = ast.parse(_FRAME.format(variables=", ".join(self._names)))
        frame.body[0].body[0].body = body
        namespace = {**kernel.__globals__, **replacements, "Outcome": Outcome}
        exec(compile(frame, kernel.__name__, "exec"), namespace)
        self._function = namespace["fragment"]

    def run(self, variables: dict[str, Any]) -> Outcome:
        result = self._function(*map(variables.get, self._names))
        return result if isinstance(result, Outcome) else Outcome("return", {"result": result})


class Loop:
    def __init__(self, kernel: Kernel, loop: ast.For, replacements: dict[str, Any]) -> None:
        if loop.orelse or not isinstance(loop.target, ast.Name):
            raise NotImplementedError("a loop should have one counter and no else clause")
        self._counter = loop.target.id
        self._body = Fragment(kernel, loop.body, replacements)
        header = ast.copy_location(ast.Return(loop.iter), loop)
        self._range = Fragment(kernel, [header], {**replacements, "range": slice})
        names = (node for node in ast.walk(loop) if isinstance(node, ast.Name))
        self._assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}

    def bounds(self, variables: dict[str, Any]) -> Any:
        """The arguments of the loop's `range`, as a slice."""
        return self._range.run(variables).variables["result"]

    def midway(self, variables: dict[str, Any], **invariant: Any) -> dict[str, Any]:
        """The state after some turns. What the loop assigns is unusable, unless it is given."""
        return {**variables, **dict.fromkeys(self._assigned), **invariant}

    def turn(self, variables: dict[str, Any], counter: Any) -> Outcome:
        return self._body.run({**variables, self._counter: counter})


def fragments(kernel: Kernel, replacements: dict[str, Any]) -> list[Any]:
    """Each outer `for` loop and each run of other statements, so that a turn can run alone."""
    definition: Any = ast.parse(textwrap.dedent(inspect.getsource(kernel))).body[0]
    pieces: list[Any] = []
    for is_loop, group in groupby(definition.body, lambda node: isinstance(node, ast.For)):
        if is_loop:
            pieces += (Loop(kernel, loop, replacements) for loop in group)
        else:
            pieces.append(Fragment(kernel, list(group), replacements))
    return pieces


class Table:
    """An array of any length. It remembers what was read from it."""

    __iter__ = None  # Python would otherwise read it for ever

    def __init__(self, name: str, kind: Callable[[str], Real] = symbol) -> None:
        self.name, self.kind = name, kind
        self.read: dict[str, tuple[Real, Real]] = {}

    def __getitem__(self, index: Any) -> Real:
        name = f"{self.name}[{real(index)}]"
        return self.read.setdefault(name, (real(index), self.kind(name)))[1]


class AnySize:
    """A kernel's arguments, and its source cut at the loops."""

    def __init__(self, kernel: Callable[..., Any]) -> None:
        self.statistics = _tables(integer, "first", "last_seen", "seen")
        self.ranking = _tables(symbol, "values", "prefix", "order")
        self.ranking.place = Table("place", integer)
        self.place, self.entry = self.ranking.place[SLOT], self.statistics.seen[SLOT]
        self.arguments = {"statistics": self.statistics, "ranking": self.ranking, "pair": PAIR}
        casts = {"float": exact, "signed": real, "int": _whole_part, "len": self._length}
        self.pieces = fragments(kernel, casts)
        assume(K >= 1, K <= STATES, self.place >= 0, self.place < STATES)

    def mass_on_best(self, value: Any) -> Real:
        """Q for a sum of multiples of entries of `values` and `prefix`."""
        values, prefix = self.ranking.values.read.values(), self.ranking.prefix.read.values()
        reads = [*values, *prefix]
        prove("indices are in range", *((index >= 0) & (index <= STATES) for index, _ in reads))
        best_in = [int(bool(at < K)) for at, _ in values] + [min(at, K) for at, _ in prefix]
        weights = coefficients(value, (entry for _, entry in reads))
        return sum(map(Real.__mul__, weights, best_in), start=real(0))

    def if_among_best(self, mass: Real) -> Real:
        return mass if self.place < K else real(0)

    def prove_visits_each_successor(self, loop: Loop, variables: dict[str, Any]) -> None:
        bounds, statistics = loop.bounds(variables), self.statistics
        ends = bounds.start == statistics.first[PAIR], bounds.stop == statistics.last_seen[PAIR]
        prove("the loop visits each successor seen", *ends, bounds.step is None)

    def _length(self, table: Table) -> Real:
        prove("only the number of states is measured", table is self.ranking.order)
        return STATES


def l1_loop_keeps_its_invariant() -> None:
    """With C the centre's mass passed so far: to_keep = 1 − radius/2 − C > 0, and Q is radius/2
    plus the part of C that is on the k best. As C reaches 1, the loop ends by `break`."""
    run, balls = AnySize(l1.l1_maximum), _tables(symbol, "centre", "radius")
    before, loop, after = run.pieces
    moved, mass = balls.radius[PAIR] / 2, balls.centre[run.entry]
    assume(moved >= 0, mass >= 0)
    start = before.run({**run.arguments, "balls": balls})
    if start.how == "return":
        on_best = run.mass_on_best(_result(start, after))
        prove("a whole ball gives the best state", moved >= 1, on_best == 1)
        return
    run.prove_visits_each_successor(loop, start.variables)
    value, to_keep = start.variables["value"], start.variables["to_keep"]
    on_best = run.mass_on_best(value)
    prove("the invariant starts", to_keep == 1 - moved, to_keep > 0, on_best == moved)

    # The centre's mass before this successor, its part on the k best, and that part after it.
    passed, on_best, later = symbol("passed"), symbol("on_best"), symbol("later")
    assume(on_best >= 0, on_best <= passed, implies(run.place < K, on_best == passed))
    assume(later >= 0, implies(run.place >= K, later == 0))
    assume(passed < 1 - moved)
    state = loop.midway(start.variables, value=symbol("value"), to_keep=1 - moved - passed)
    step = loop.turn(state, SLOT)
    reach = moved + on_best + run.if_among_best(mass)
    if step.how == "end":
        to_keep = step.variables["to_keep"]
        prove("to_keep is kept", to_keep == 1 - moved - passed - mass, to_keep > 0)
        prove("Q is kept", moved + on_best + _gained(run, step.variables["value"]) == reach)
    else:
        gained = _gained(run, _result(step, after))
        prove("Q ends at its bound", moved + on_best + gained == min(real(1), reach + later))


def l1_loop_may_run_out() -> None:
    """The loop's normal exit returns the value so far. Only a centre whose mass is below
    1 − radius/2 gets there, as a law that was rounded down may."""
    run, balls = AnySize(l1.l1_maximum), _tables(symbol, "centre", "radius")
    before, loop, after = run.pieces
    assume(balls.radius[PAIR] >= 0, balls.radius[PAIR] < 2)
    start = before.run({**run.arguments, "balls": balls})
    state = loop.midway(start.variables, value=symbol("value"), to_keep=symbol("to_keep"))
    assume(symbol("to_keep") > 0)
    prove("the value so far is returned", _result(Outcome("end", state), after) == symbol("value"))


def box_starts_from_its_lower_ends() -> None:
    """The first loop of `fill` puts each lower end on its state and takes it from a mass of 1."""
    run, boxes = AnySize(box.fill), _tables(symbol, "low")
    before, loop, *_ = run.pieces
    start = before.run({**run.arguments, "boxes": boxes}).variables
    run.prove_visits_each_successor(loop, start)
    prove("the invariant starts", start["value"] == 0, start["spare"] == 1)
    step = loop.turn(loop.midway(start, value=symbol("value"), spare=symbol("spare")), SLOT)
    prove("the loop goes on", step.how == "end")
    low, spare = boxes.low[run.entry], step.variables["spare"]
    prove("the lower end is taken from the spare mass", spare == symbol("spare") - low)
    prove("it is put on its state", _gained(run, step.variables["value"]) == run.if_among_best(low))


def box_loop_keeps_its_invariant(successors_left: bool) -> None:
    """All the room before `rank` is full, and spare ≥ 0 is what that left.

    A turn handles the unseen states up to the next successor, and that successor. The code after
    the loop handles the unseen states that remain.
    """
    run, boxes = AnySize(box.fill), _tables(symbol, "low", "high", "unseen_high")
    loop, after, start = _at_second_loop(run, boxes)
    cap, room = boxes.unseen_high[PAIR], boxes.high[run.entry] - boxes.low[run.entry]
    rank, extras, spare = integer("rank"), integer("extras"), symbol("spare")
    stop = run.place if successors_left else STATES
    assume(cap >= 0, room >= 0, spare >= 0, extras >= 0, rank >= 0, rank <= stop)
    later = symbol("later")  # the room on the k best states after this turn's successor
    assume(later >= 0, implies(stop + 1 >= K, later == 0))
    state = loop.midway(
        start, value=symbol("value"), spare=spare, rank=rank, extras=extras, stop=STATES
    )

    step = loop.turn(state, SLOT) if successors_left else Outcome("break", state)

    unseen = min(stop - rank, extras)
    on_best = cap * max(real(0), min(K - rank, unseen))
    on_best += run.if_among_best(room) if successors_left else 0
    if step.how == "end":
        now = SimpleNamespace(**step.variables)
        prove("all this room is filled", _gained(run, now.value) == on_best)
        left = spare - cap * unseen - room
        prove("it is taken from the spare mass", now.spare == left, now.spare >= 0)
        advanced = now.rank == stop + 1, now.extras == extras - unseen, now.stop == STATES
        prove("ranks advance", *advanced)
    else:
        gained = _gained(run, _result(step, after))
        prove("Q ends at its bound", gained == min(spare, on_best + later))


def _at_second_loop(run: AnySize, boxes: Any) -> tuple[Loop, Any, dict[str, Any]]:
    before, lower_ends, between, loop, after = run.pieces
    given = {"value": symbol("value"), "spare": symbol("spare"), "extras": integer("extras")}
    first = before.run({**run.arguments, "boxes": boxes, "extras": given["extras"]}).variables
    midway = lower_ends.midway(first, value=given["value"], spare=given["spare"])
    start: dict[str, Any] = between.run(midway).variables
    run.prove_visits_each_successor(loop, start)
    unchanged = (start[name] == number for name, number in given.items())
    prove("the invariant starts", start["rank"] == 0, start["stop"] == STATES, *unchanged)
    return loop, after, start


def _gained(run: AnySize, value: Any) -> Real:
    return run.mass_on_best(value - symbol("value"))


def _result(outcome: Outcome, rest: Any) -> Any:
    outcome = outcome if outcome.how == "return" else rest.run(outcome.variables)
    prove("the kernel returns", outcome.how == "return")
    return outcome.variables["result"]


def _tables(kind: Callable[[str], Real], *names: str) -> SimpleNamespace:
    return SimpleNamespace(**{name: Table(name, kind) for name in names})


def _whole_part(number: Real) -> Real:
    prove("what is rounded down is not negative", number >= 0)
    whole = integer(new_name("whole"))
    define((whole <= number) & (number < whole + 1))
    return whole
