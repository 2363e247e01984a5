"""What `help` and completion show of a class of options."""

import ast
import contextlib
import inspect
import itertools
import textwrap
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from pydantic import BaseModel

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)

_OWN_DOCSTRING = vars(type)["__doc__"]


class _DocstringWithOptions:
    """Written on demand: reading the sources for each class would slow every start."""

    def __get__(self, kind: Any, owner: object = None) -> str | None:
        if kind is None or not (docstring := _OWN_DOCSTRING.__get__(kind)):
            return None
        options = [_described(kind, option) for option in getattr(kind, "__pydantic_fields__", ())]
        return "\n".join([inspect.cleandoc(docstring), *["\nOptions:"] * bool(options), *options])

    def __set__(self, kind: type, docstring: str | None) -> None:
        _OWN_DOCSTRING.__set__(kind, docstring)


class Documented(ModelMetaclass):
    __doc__ = _DocstringWithOptions()

    def __dir__(cls) -> list[str]:
        """Without pydantic's machinery, or the hooks that our base classes have for the engines."""
        hooks = {
            name
            for base in cls.__mro__
            if base.__module__ == "optimist_core.algorithms.base"
            for name, member in vars(base).items()
            if inspect.isroutine(member) or isinstance(member, property)
        }
        names = set(super().__dir__()) - set(dir(BaseModel)) - hooks
        return sorted(name for name in names if not name.startswith("__"))


def _described(kind: type[BaseModel], option: str) -> str:
    field = kind.model_fields[option]
    line = f"{option} (required)" if field.is_required() else f"{option}={field.default!r}"
    if get_origin(field.annotation) is Literal:
        line += f", one of {', '.join(map(repr, get_args(field.annotation)))}"
    owners = (base for base in kind.__mro__ if option in inspect.get_annotations(base))
    meaning = next(filter(None, (_attribute_docstring(base, option) for base in owners)), "")
    return f"    {line}\n{textwrap.indent(meaning, ' ' * 8)}".rstrip()


def _attribute_docstring(kind: type, name: str) -> str:
    with contextlib.suppress(OSError, TypeError, SyntaxError):  # a class may have no source
        [definition] = ast.parse(textwrap.dedent(inspect.getsource(kind))).body
        for pair in itertools.pairwise(getattr(definition, "body", ())):
            match pair:
                case ast.AnnAssign(ast.Name(target)), ast.Expr(ast.Constant(str(text))):
                    if target == name:
                        return inspect.cleandoc(text)
    return ""
