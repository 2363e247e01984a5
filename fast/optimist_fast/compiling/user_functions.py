"""Compile the functions that a user gives us: radii, and the dynamics of a continuous model.

Compiled integers wrap around, and compiled floats become inf or NaN where Python raises, which a
later `min` or division can hide. So `with_checks` tests each intermediate value.
"""

import functools
import math
import operator
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numba
from numba.core import compiler, compiler_machinery, ir, types, untyped_passes
from numba.extending import overload

from optimist_core.errors import InputError

LARGEST_INTEGER = 2**31
"""The sum or product of two smaller integers is exact."""


@functools.lru_cache(maxsize=64)
def callback(function: Callable[..., Any], signature: str) -> Any:
    """Compile a user's function. Cached code can call its `.ctypes` without recompiling."""
    source = getattr(function, "py_func", function)
    if numba.config.DISABLE_JIT:
        return SimpleNamespace(ctypes=source)
    try:
        return numba.cfunc(signature, error_model="numpy")(source)
    except Exception as error:  # numba has no one class for what it cannot compile
        lines = [line for line in str(error).splitlines() if not line.startswith("Failed in")]
        raise InputError(
            f"the fast engine needs functions that numba can compile, but {source!r} gives: "
            f"{lines[0] if lines else type(error).__name__}"
        ) from error


def with_checks(function: Callable[..., Any]) -> Any:
    """Compile `function` to raise wherever it might give another value than Python."""
    return numba.njit(error_model="numpy", pipeline_class=_Compiler)(function)


def _by_type(choose: Callable[..., Any]) -> Callable[..., Any]:
    """A call of `choose` in compiled code runs the function that it returns for those types."""
    overload(choose, strict=False)(choose)
    return choose


@_by_type
def _check_value(value: Any) -> Any:
    if not isinstance(value, types.Number):
        return lambda value: None
    limits = {types.int64: LARGEST_INTEGER, types.float64: math.inf}
    limit = limits.get(types.misc.unliteral(value), 0)  # other types are promoted by other rules

    def check(value: Any) -> None:
        if not abs(value * 1.0) < limit:
            raise ArithmeticError

    return check


@_by_type
def _check_power(base: Any, exponent: Any) -> Any:
    def check(base: Any, exponent: Any) -> None:
        if exponent < 0 or abs(float(base)) ** float(exponent) >= LARGEST_INTEGER:
            raise ArithmeticError

    whole = all(isinstance(kind, types.Integer | types.Boolean) for kind in (base, exponent))
    return check if whole else lambda base, exponent: None


@_by_type
def _check_shift(base: Any, exponent: Any) -> Any:
    return lambda base, exponent: _check_power(2, exponent)


_OPERAND_CHECKS = {
    pow: _check_power,
    operator.pow: _check_power,
    operator.lshift: _check_shift,
    operator.rshift: _check_shift,
}


def _checks(statement: Any, function_ir: Any) -> list[tuple[Any, list[Any]]]:
    """The checks to call after a statement, with their arguments."""
    if not isinstance(statement, ir.Assign):
        return []
    checks: list[tuple[Any, list[Any]]] = [(_check_value, [statement.target])]
    value, called, operands = statement.value, None, []
    if isinstance(value, ir.Expr) and value.op in ("binop", "inplace_binop"):
        called = value.fn if value.op == "binop" else value.immutable_fn
        operands = [value.lhs, value.rhs]
    elif isinstance(value, ir.Expr) and value.op == "call" and len(value.args) == 2:
        called = _constant(function_ir, value.func)
        operands = list(value.args)
    return checks + [(check, operands) for op, check in _OPERAND_CHECKS.items() if op is called]


def _constant(function_ir: Any, variable: Any) -> Any:
    try:
        return function_ir.infer_constant(variable)
    except numba.core.errors.ConstantInferenceError:
        return None


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _InsertChecks(compiler_machinery.FunctionPass):  # type: ignore[misc]
    _name = "optimist_insert_checks"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            body = []
            for statement in block.body:
                body.append(statement)
                for check, arguments in _checks(statement, state.func_ir):
                    at = statement.loc
                    callee, nothing = (block.scope.redefine("$check", at) for _ in range(2))
                    body.append(ir.Assign(ir.Global(check.__name__, check, at), callee, at))
                    body.append(ir.Assign(ir.Expr.call(callee, arguments, (), at), nothing, at))
            block.body = body
        state.func_ir._definitions = numba.core.ir_utils.build_definitions(state.func_ir.blocks)
        return True


class _Compiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_InsertChecks, untyped_passes.ReconstructSSA)
        passes.finalize()
        return [passes]
