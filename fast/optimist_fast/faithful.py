"""Compile a user's function so that it raises wherever it might give another value than Python.

Compiled integers wrap around, and compiled floats become inf or NaN where Python raises, which a
later `min` or division can hide. So each intermediate value is checked.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numba
from numba.core import compiler, compiler_machinery, ir, types, untyped_passes
from numba.extending import overload

LARGEST_INTEGER = 2**31
"""The sum or product of two smaller integers is exact."""


def faithful(function: Callable[..., Any]) -> Any:
    return numba.njit(error_model="numpy", pipeline_class=_Compiler)(function)


def _check_value(value: Any) -> None:
    raise NotImplementedError


def _check_power(base: Any, exponent: Any) -> None:
    raise NotImplementedError


def _check_shift(base: Any, exponent: Any) -> None:
    raise NotImplementedError


def _value_check(value: Any) -> Any:
    if not isinstance(value, types.Number):
        return lambda value: None
    limits = {types.int64: LARGEST_INTEGER, types.float64: math.inf}
    limit = limits.get(types.misc.unliteral(value), 0)  # other types are promoted by other rules

    def check(value: Any) -> None:
        if not abs(value * 1.0) < limit:
            raise ArithmeticError

    return check


def _power_check(base: Any, exponent: Any) -> Any:
    def check(base: Any, exponent: Any) -> None:
        if exponent < 0 or abs(float(base)) ** float(exponent) >= LARGEST_INTEGER:
            raise ArithmeticError

    whole = all(isinstance(kind, types.Integer | types.Boolean) for kind in (base, exponent))
    return check if whole else lambda base, exponent: None


def _shift_check(base: Any, exponent: Any) -> Any:
    return lambda base, exponent: _check_power(2, exponent)


overload(_check_value, strict=False)(_value_check)
overload(_check_power, strict=False)(_power_check)
overload(_check_shift, strict=False)(_shift_check)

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
