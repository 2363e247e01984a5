"""Turn a user's code into bytes for another process."""

import io
import sys
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from optimist.custom import jitclasses
from optimist.storage.modules import kind_of


def pack(value: object, with_modules: bool = False) -> bytes:
    """As cloudpickle does, with jitclasses too.

    `with_modules` sends what is used of the user's own modules as it stands in this process,
    where otherwise the receiver would import their files.
    """
    file = io.BytesIO()
    pickler = _Pickler(file, with_modules)
    try:
        pickler.dump(value)
    finally:
        for module in pickler.registered:
            cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, with_modules: bool) -> None:
        super().__init__(file)
        self.with_modules, self.seen = with_modules, cloudpickle.list_registry_pickle_by_value()
        self.registered: list[ModuleType] = []

    def reducer_override(self, value: Any) -> Any:
        if jitclasses.is_jitclass(value):
            return _jitclass, jitclasses.definition(value)
        if self.with_modules and isinstance(value, ModuleType | type | FunctionType):
            name = value.__name__ if isinstance(value, ModuleType) else value.__module__
            if name not in self.seen and name in sys.modules and kind_of(name) == "own":
                cloudpickle.register_pickle_by_value(sys.modules[name])
                self.registered.append(sys.modules[name])
            self.seen.add(name)
        return super().reducer_override(value)


def _jitclass(written: type, fields: dict[str, Any]) -> Any:
    from numba.experimental import jitclass

    return jitclass(written, fields)
