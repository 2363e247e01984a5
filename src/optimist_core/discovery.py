"""Adding a module to a package is enough to register what it defines."""

import importlib
import pkgutil


def members(package: str) -> list[object]:
    """Import every module of a package, in the order of their names, and list their globals."""
    listed = pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}.")
    modules = [importlib.import_module(module.name) for module in listed]
    return [member for module in modules for member in vars(module).values()]
