"""Translate the reference's formulas into Coq, where they must equal the theory's own."""

import ast
import inspect
import textwrap
from collections.abc import Callable

from optimist_reference import bounds, loop
from optimist_reference.learners import ucb, ucrl2
from optimist_verification.claim import Refuted

FUNCTIONS = {"sqrt": "sqrt", "np.sqrt": "sqrt", "log": "ln", "np.log": "ln", "max": "Nat.max"}
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
TIMES_AS_FLOATS = "t = np.asarray(times, dtype=np.float64)"


def agreement() -> str:
    """A Coq file that compiles only if each definition is the reference's, term for term."""
    sizes = "let states := INR states in let actions := INR actions in let arms := actions in"
    equations: list[tuple[str, str, Callable[..., object]]] = [
        ("n t S A delta", "jaksch n t S A delta", ucrl2.RADII["jaksch"]),
        ("n t S A delta", "tutorial n t S A delta", ucrl2.RADII["tutorial"]),
        ("time", "precision time", loop.EpisodicLearner.precision),
        ("v N", "episode_continues v N", loop.episode_continues),
        ("n t delta", "ucb_radius n t delta", ucb.radius),
        (
            "(M : model) diameter t delta",
            f"{sizes} ucrl2_bound diameter delta t",
            bounds.ucrl2_regret,
        ),
        ("(M : model) t delta", f"{sizes} ucb_bound delta t", bounds.ucb_pseudo_regret),
    ]
    goals = [
        f"Goal forall {variables}, {definition} = {translate(function)}. reflexivity. Qed."
        for variables, definition, function in equations
    ]
    return "\n".join(["From Optimist Require Import Statement.", *goals])


def translate(function: Callable[..., object]) -> str:
    """The one expression that a function returns. Anything else is refused."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    assert isinstance(definition, ast.FunctionDef)
    body = definition.body[ast.get_docstring(definition) is not None :]
    match [statement for statement in body if ast.unparse(statement) != TIMES_AS_FLOATS]:
        case [ast.Return(ast.expr() as formula)]:
            return _term(formula)
    raise Refuted(f"{function.__name__} is not one formula, so it cannot be compared with Coq's")


def _term(node: ast.expr) -> str:
    match node:
        case ast.Name(name):
            return name
        case ast.Constant(int(number)):
            return str(number)
        case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
            return f"({_term(left)} {OPERATORS[type(operator)]} {_term(right)})"
        case ast.Compare(left, [ast.Lt()], [right]):
            return f"(Nat.ltb {_term(left)} {_term(right)})"
        case ast.Tuple(parts):
            return f"({', '.join(map(_term, parts))})"
        case ast.Call(function, arguments, []) if ast.unparse(function) in FUNCTIONS:
            return f"({FUNCTIONS[ast.unparse(function)]} {' '.join(map(_term, arguments))})"
        case ast.Call(_, [_, bound, _], []) if ast.unparse(node).startswith("np.where(t > 1, "):
            return _term(bound)  # the theorems start at T = 2
    raise Refuted(f"{ast.unparse(node)} has no translation into Coq")
