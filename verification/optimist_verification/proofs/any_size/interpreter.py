"""Run a kernel's source on z3 terms, with each loop replaced by its invariant.

The invariant must hold on entry. Then all that the loop changes is forgotten, and the invariant is
assumed. One path takes a turn and must restore it, and another leaves the loop. This is the
induction over the turns. Any syntax that is not listed here raises `Unmodelled`.
"""

import ast
import functools
import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import z3  # type: ignore[import-untyped]

from optimist_verification.proofs.any_size import arithmetic
from optimist_verification.proofs.any_size.paths import Path, PathEnds
from optimist_verification.proofs.any_size.values import (
    Array,
    Extended,
    Term,
    either,
    extended,
    term,
)
from optimist_verification.proofs.executor import Unmodelled

COMPARISONS = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
}
BUILTINS: dict[str, Callable[..., Any]] = {
    "len": lambda array: array.length,
    "min": lambda a, b: either(b < a, b, a),
    "max": lambda a, b: either(b > a, b, a),
}


@dataclass(frozen=True)
class Invariant:
    """Its functions are given the kernel's variables. A `for` loop's next index is `at`."""

    holds: Callable[[Any], Sequence[Term]] = lambda _: ()
    writes: Sequence[Array] = ()
    definitions: Callable[[Any], Sequence[Term]] = lambda _: ()
    """Instances of the definitions of the functions that `holds` uses."""
    after_turn: Callable[[Any, Any], None] = lambda before, after: None
    """Updates arrays that only the proof has."""


@dataclass
class Interpreter:
    path: Path
    invariants: Mapping[Any, Sequence[Invariant]]
    """For each kernel, in the order of its loops in the source."""
    contracts: Mapping[Any, Callable[..., Any]] = field(default_factory=dict)
    """What is called in place of a kernel that has a theorem of its own."""

    def run(self, kernel: Any, *arguments: Any) -> Any:
        definition = _parsed(inspect.getsource(kernel))
        names = [argument.arg for argument in definition.args.args]
        frame = _Frame(self, kernel, dict(zip(names, map(term, arguments), strict=True)))
        loops = [node for node in ast.walk(definition) if isinstance(node, ast.For | ast.While)]
        loops.sort(key=lambda loop: loop.lineno)
        if len(loops) != len(self.invariants.get(kernel, ())):
            raise Unmodelled(f"each loop of {kernel.__name__} needs one invariant")
        frame.invariants = dict(zip(loops, self.invariants.get(kernel, ()), strict=True))
        try:
            frame.execute(definition.body)
        except _Return as returned:
            return returned.args[0]
        return None


class _Return(Exception):
    pass


@functools.cache
def _parsed(source: str) -> Any:
    return ast.parse(source).body[0]


class _Frame:
    def __init__(self, interpreter: Interpreter, kernel: Any, variables: dict[str, Any]) -> None:
        self.interpreter, self.path, self.variables = interpreter, interpreter.path, variables
        self.name, self.globals = kernel.__name__, inspect.unwrap(kernel).__globals__
        self.invariants: dict[ast.stmt, Invariant] = {}

    def execute(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            match statement:
                case ast.Expr(ast.Constant(str())) | ast.Pass():
                    pass
                case ast.Expr(ast.Call() as call):
                    self.value(call)
                case ast.Assign([target], value):
                    self.assign(target, self.value(value))
                case ast.AugAssign(target, sign, value):
                    self.assign(target, self.value(ast.BinOp(target, sign, value)))
                case ast.If(test, body, otherwise):
                    self.execute(body if self.decide(test) else otherwise)
                case ast.For(orelse=[]) | ast.While(orelse=[]):
                    self.loop(statement)
                case ast.Return(ast.expr() as value):
                    raise _Return(self.value(value))
                case ast.Raise():
                    raise PathEnds
                case _:
                    raise Unmodelled(ast.unparse(statement))

    def assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                self.variables[name] = value
            case ast.Tuple(targets):
                for part, item in zip(targets, value, strict=True):
                    self.assign(part, item)
            case ast.Subscript():
                array, index = self.locate(target)
                if array.signs is not None:
                    array.signs = z3.Store(array.signs, index, extended(value).infinity)
                    value = extended(value).finite
                value = arithmetic.finite(self.path, value)
                self.path.write(array, z3.Store(array.now, index, array.sort.cast(value)))
            case _:
                raise Unmodelled(ast.unparse(target))

    def locate(self, node: ast.Subscript) -> tuple[Array, Term]:
        array, index = self.value(node.value), self.value(node.slice)
        if not isinstance(array, Array) or not z3.is_int(index):
            raise Unmodelled(ast.unparse(node))
        self.path.prove(
            f"{ast.unparse(node)} is in range", z3.And(index >= 0, index < array.length)
        )
        return array, index

    def decide(self, test: ast.expr) -> bool:
        if isinstance(test, ast.BoolOp):
            combine = all if isinstance(test.op, ast.And) else any
            return combine(map(self.decide, test.values))
        return self.path.branch(self.value(test))

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() as number):
                return term(number)
            case ast.Name(name) if name in self.variables:
                return self.variables[name]
            case ast.Name(name) if name in self.globals or name in BUILTINS:
                return term(self.globals.get(name, BUILTINS.get(name)))
            case ast.Attribute(owner, name):
                if isinstance(record := self.value(owner), SimpleNamespace | ModuleType):
                    return term(getattr(record, name))
            case ast.Tuple(parts):
                return tuple(map(self.value, parts))
            case ast.Subscript():
                array, index = self.locate(node)
                return array[index]
            case ast.UnaryOp(ast.USub(), operand):
                return -self.value(operand)
            case ast.UnaryOp(ast.Not(), operand):
                return z3.Not(self.value(operand))
            case ast.BinOp(left, sign, right):
                return arithmetic.combine(self.path, self.value(left), sign, self.value(right))
            case ast.Compare(left, signs, others) if {*map(type, signs)} <= COMPARISONS.keys():
                sides = [self.value(side) for side in (left, *others)]
                if not all(isinstance(side, Extended | z3.ArithRef) for side in sides):
                    raise Unmodelled(ast.unparse(node))
                if any(isinstance(side, Extended) for side in sides):
                    sides = list(map(extended, sides))
                links = zip(signs, sides, sides[1:], strict=False)
                return z3.And([COMPARISONS[type(sign)](a, b) for sign, a, b in links])
            case ast.IfExp(test, first, second):
                return self.value(first if self.decide(test) else second)
            case ast.Call(function, arguments, []):
                return self.call(self.value(function), [self.value(one) for one in arguments])
        raise Unmodelled(ast.unparse(node))

    def call(self, function: Any, arguments: list[Any]) -> Any:
        if function in self.interpreter.contracts:
            return self.interpreter.contracts[function](*arguments)
        if function in BUILTINS.values():
            return function(*arguments)
        if function in (np.int64, np.uint64) and z3.is_int(arguments[0]):
            if function is np.uint64:
                self.path.prove("what is made unsigned is not negative", arguments[0] >= 0)
            return arguments[0]
        if isinstance(function, FunctionType):
            return self.interpreter.run(function, *arguments)
        raise Unmodelled(f"a call of {function}")

    def loop(self, loop: ast.For | ast.While) -> None:
        invariant, path = self.invariants[loop], self.path
        where = f"the invariant of `{ast.unparse(loop).splitlines()[0]}` in {self.name}"
        start, stop, item = self.header(loop)
        self.establish(f"{where} starts", invariant, start)
        sorts = self.forget(loop, invariant)
        at = path.arbitrary(z3.IntSort())
        before = self.view(at)
        path.assume(*invariant.definitions(before), *invariant.holds(before))
        if isinstance(loop, ast.For):
            path.assume(start <= at, z3.Or(at <= stop, at == start))
        if not (path.branch(at < stop) if isinstance(loop, ast.For) else self.decide(loop.test)):
            return
        writes = len(path.written)
        if isinstance(loop, ast.For):
            self.assign(loop.target, item(at))
        self.execute(loop.body)
        invariant.after_turn(before, self.view(at + 1))
        if others := {array.name for array in {*path.written[writes:]} - {*invariant.writes}}:
            raise Unmodelled(f"{where} does not say that the loop writes {sorted(others)}")
        for name, sort in sorts.items():
            self.variables[name] = arithmetic.cast(path, self.variables[name], sort)
        self.establish(f"{where} is kept", invariant, at + 1)
        raise PathEnds

    def header(self, loop: ast.For | ast.While) -> tuple[Term, Term, Callable[[Term], Any]]:
        """A `for` loop's first index, its end, and what its variable is at an index."""
        match loop:
            case ast.While():
                return term(0), term(0), term
            case ast.For(iter=ast.Call(ast.Name("range"), [_] | [_, _] as ends, [])):
                *_, start, stop = term(0), *map(self.value, ends)
                return start, stop, term
            case ast.For(iter=source) if isinstance(array := self.value(source), Array):
                return term(0), array.length, array.__getitem__
        raise Unmodelled(ast.unparse(loop))

    def forget(self, loop: ast.stmt, invariant: Invariant) -> dict[str, Any]:
        """Make arbitrary all that the loop may change, and return the variables' sorts."""
        names = [node for node in ast.walk(loop) if isinstance(node, ast.Name)]
        assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        sorts = {}
        for name in sorted(assigned & self.variables.keys()):
            if isinstance(self.variables[name], Extended):
                sorts[name], self.variables[name] = Extended, self.path.arbitrary_extended()
            else:
                sorts[name] = self.variables[name].sort()
                self.variables[name] = self.path.arbitrary(sorts[name])
        self.path.overwrite(*invariant.writes)
        return sorts

    def establish(self, statement: str, invariant: Invariant, at: Term) -> None:
        self.path.assume(*invariant.definitions(self.view(at)))
        self.path.prove(statement, *invariant.holds(self.view(at)))

    def view(self, at: Term) -> SimpleNamespace:
        return SimpleNamespace(**self.variables, at=at)
