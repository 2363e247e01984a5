"""Which modules a user's code imports, and what their files hold. Nothing here imports them."""

import dis
import hashlib
import importlib.util
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType
from typing import Literal

from optimist.custom import learner_file
from optimist.versions import LIBRARIES, PACKAGES, digest_of_sources

Kind = Literal["script", "own", "installed", "known"]
"""A script has no importable file. Python, optimist and its libraries are known by version."""


def kind_of(module: str) -> Kind:
    """Where a module comes from, which decides how much of it a digest covers."""
    package = module.partition(".")[0]
    if module in ("__main__", "__mp_main__", learner_file.__name__):
        return "script"
    if package in (*LIBRARIES, *PACKAGES):
        return "known"
    file = file_of(module)
    if file is None:
        return "known" if package in sys.stdlib_module_names else "script"
    if {"site-packages", "dist-packages"} & {*file.parts}:
        return "installed"
    return "known" if file.is_relative_to(sysconfig.get_path("stdlib")) else "own"


def file_of(module: str) -> Path | None:
    """The file that the module was, or would be, imported from."""
    if module in sys.modules:
        file = getattr(sys.modules[module], "__file__", None)
        return Path(file) if file else None
    package, *inner = module.split(".")
    try:
        spec = importlib.util.find_spec(package)
    except (ImportError, ValueError):
        return None
    if spec is None or not inner:
        return Path(spec.origin) if spec and spec.origin and spec.has_location else None
    stems = [Path(folder, *inner) for folder in spec.submodule_search_locations or ()]
    files = (file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py")))
    return next(filter(Path.is_file, files), None)


def digest_of_module(module: str) -> str | None:
    """Of the module's file, or of all the sources of an installed package."""
    file = file_of(module)
    if file is None or not file.is_file():
        return None
    if file.name == "__init__.py" and kind_of(module) == "installed":
        return digest_of_sources([file.parent])
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def with_their_imports(modules: Iterable[str]) -> list[str]:
    """The user's own modules and the installed packages that these can lead to."""
    waiting, seen, found = list(modules), set(), set()
    while waiting:
        module = waiting.pop()
        if module and module not in seen:
            seen.add(module)
            waiting.append(module.rpartition(".")[0])
            kind = kind_of(module)
            if kind == "own":
                found.add(module)
                waiting += imports_in(*compiled(module))
            elif kind == "installed":
                package = module.partition(".")[0]
                found.add(package if file_of(package) else module)
    return sorted(found)


def compiled(module: str) -> tuple[CodeType, str]:
    """The code in a module's file, and the package that its relative imports start from."""
    file = file_of(module) or Path()
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    try:
        return compile(file.read_bytes(), file, "exec", dont_inherit=True), package
    except (OSError, SyntaxError, ValueError):  # such as an extension module
        return compile("", file, "exec"), package


def imports_in(code: CodeType, package: str | None) -> Iterator[str]:
    """Every name that might be that of an imported module, also inside functions."""
    for block in blocks_of(code):
        steps = [step for step in dis.get_instructions(block) if step.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME" and (package or not level.argval):
                start = (package or "").rsplit(".", level.argval - 1)[0] if level.argval else ""
                module = ".".join(filter(None, (start, step.argval)))
                yield module
                yield from (f"{module}.{member}" for member in members.argval or ())
        if {"import_module", "__import__"} & {*block.co_names}:
            texts = (constant for constant in block.co_consts if isinstance(constant, str))
            yield from (text for text in texts if all(map(str.isidentifier, text.split("."))))


def blocks_of(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of every function and class defined within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from blocks_of(constant)


def names_in(code: CodeType, operation: str) -> list[str]:
    """The names to which the code applies this bytecode operation."""
    steps = (step for block in blocks_of(code) for step in dis.get_instructions(block))
    return [step.argval for step in steps if step.opname == operation]
