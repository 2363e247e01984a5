"""List the mutants of a file. Each replaces one short stretch of its text."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

OPERATORS = {
    **{"+": ["-"], "-": ["+"], "*": ["/"], "/": ["*"], "//": ["*"], "%": ["//"], "**": ["*"]},
    **{"&": ["|"], "|": ["&"], ">>": ["<<"], "<<": [">>"], "and": ["or"], "or": ["and"]},
    **{"<": ["<=", ">="], "<=": ["<", ">"], ">": [">=", "<="], ">=": [">", "<"]},
    **{"==": ["!="], "!=": ["=="]},
}
OPPOSITES = [("min", "max"), ("minimum", "maximum"), ("argmin", "argmax"), ("any", "all")]
OPPOSITE = dict(OPPOSITES) | {second: first for first, second in OPPOSITES}
NOT_NUMERICAL = {"annotation", "returns", "decorator_list", "bases"}

Edit = tuple[tuple[int, int], str]
"""A span of bytes, and the text that replaces it."""


@dataclass(frozen=True)
class Mutant:
    file: str
    path: Path
    owner: str
    """The function, or the constant or field, whose definition changes."""
    change: str
    """The line, with «old → new» in it."""
    line: int
    span: tuple[int, int]
    new: str

    @property
    def name(self) -> str:
        return f"{self.file} {self.owner}: {self.change}"

    def undone(self) -> "Mutant":
        """The same edit with the original text, as a control."""
        return replace(self, new=self.path.read_bytes()[slice(*self.span)].decode())

    def source(self) -> bytes:
        text = self.path.read_bytes()
        return text[: self.span[0]] + self.new.encode() + text[self.span[1] :]


def definitions(body: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yields the name and node of each function, method, constant and field with a default."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from definitions(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef):
            yield prefix + node.name, node
        elif isinstance(node, ast.AnnAssign) and node.value:
            yield prefix + ast.unparse(node.target), node
        elif isinstance(node, ast.Assign):
            yield prefix + ast.unparse(node.targets[0]).strip("()").replace(" ", ""), node


def mutants_of(file: str, path: Path, has_radius: bool) -> Iterator[Mutant]:
    text = path.read_bytes()
    starts = [0, *accumulate(map(len, text.splitlines(keepends=True)))]
    for owner, node in definitions(ast.parse(text).body):
        edits, repeats = _Edits(text, starts, node, has_radius), Counter[str]()
        for (start, end), new in sorted(edits.within(node)):
            line = text.count(b"\n", 0, start) + 1
            before, after = text[starts[line - 1] : start], text[end:].split(b"\n")[0]
            change = f"{before.decode()}«{text[start:end].decode()} → {new}»{after.decode()}"
            change = " ".join(change.split("  #")[0].split())
            repeats[change] += 1
            change += f" ({repeats[change]})" if repeats[change] > 1 else ""
            yield Mutant(file, path, owner, change, line, (start, end), new)


class _Edits:
    """The edits within one definition. Constants of a learner or a radius also change by 1%."""

    def __init__(
        self, text: bytes, starts: list[int], definition: ast.AST, has_radius: bool
    ) -> None:
        self.text, self.starts, self.has_radius = text, starts, has_radius
        self.counters: set[str] = set()
        for node in ast.walk(definition):
            if isinstance(node, ast.For):
                self.counters |= {n.id for n in ast.walk(node.target) if isinstance(n, ast.Name)}
            elif isinstance(node, ast.arg) and getattr(node.annotation, "id", "") == "int":
                self.counters.add(node.arg)

    def within(self, node: ast.AST, whole_numbers: bool = False) -> Iterator[Edit]:
        if isinstance(node, ast.Raise | ast.JoinedStr) or _is_about_types(node):
            return
        yield from self._at(node, whole_numbers)
        for field, value in ast.iter_fields(node):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and field not in NOT_NUMERICAL:
                    counts = field in ("slice", "iter") or getattr(node, "arg", "") == "axis"
                    yield from self.within(child, whole_numbers or counts)

    def _at(self, node: ast.AST, whole_numbers: bool) -> Iterator[Edit]:
        start, end = self._span(node) if hasattr(node, "lineno") else (0, 0)
        match node:
            case ast.BinOp(left, _, right):
                yield from self._between(left, right)
            case ast.AugAssign(target, _, value):
                yield from self._between(target, value)
            case ast.Compare(left, _, others) | ast.BoolOp(_, [left, *others]):
                for pair in pairwise([left, *others]):
                    yield from self._between(*pair)
            case ast.UnaryOp(operator):
                yield (start, start + (3 if isinstance(operator, ast.Not) else 1)), ""
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in OPPOSITE:
                end = self._span(node.func)[1]
                yield (end - len(name), end), OPPOSITE[name]
            case ast.Break() | ast.Continue():
                yield (start, end), "pass"
            case ast.Constant(bool(value)):
                yield (start, end), str(not value)
            case ast.Constant(int(value) | float(value)):
                other = value + 1 if isinstance(value, int) else 2 * value or 1.0
                yield (start, end), repr(other)
                if value == 1:
                    yield (start, end), repr(0 * value)
                if value and self.has_radius and not whole_numbers:
                    for factor in (0.99, 1.01):
                        yield (start, end), f"{factor * value:.6g}"
            case ast.Subscript(_, index):
                for part in getattr(index, "elts", [index]):
                    if isinstance(part, ast.Name) and part.id in self.counters:
                        yield self._span(part), f"{part.id} - 1"

    def _between(self, left: ast.AST, right: ast.AST) -> Iterator[Edit]:
        start = self._span(left)[1]
        gap = self.text[start : self._span(right)[0]].decode("latin-1")
        found = re.search(r"[^\s()]+", re.sub("#.*", lambda comment: " " * len(comment[0]), gap))
        assert found, "two operands have an operator between them"
        old = found[0] if found[0] in OPERATORS else found[0].removesuffix("=")
        for new in OPERATORS.get(old, []):
            yield (start + found.start(), start + found.start() + len(old)), new

    def _span(self, node: Any) -> tuple[int, int]:
        return (
            self.starts[node.lineno - 1] + node.col_offset,
            self.starts[node.end_lineno - 1] + node.end_col_offset,
        )


def _is_about_types(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("TypeVar" | "dataclass")) | ast.keyword("strict" | "align"):
            return True
    return False
