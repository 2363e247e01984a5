import inspect
import linecache
from types import CodeType

import pytest


@pytest.fixture
def plant(monkeypatch):
    """Replaces a piece of a kernel's source, until the test ends or `monkeypatch` is undone."""

    def replace(kernel, right, wrong):
        kernel = inspect.unwrap(kernel)
        source = inspect.getsource(kernel)
        assert source.count(right) == 1
        source, name = source.replace(right, wrong), f"<{kernel.__name__}: {right} as {wrong}>"
        monkeypatch.setitem(linecache.cache, name, (0, None, source.splitlines(True), name))
        constants = compile(source, name, "exec").co_consts
        (code,) = (one for one in constants if isinstance(one, CodeType))
        monkeypatch.setattr(kernel, "__code__", code)

    return replace
