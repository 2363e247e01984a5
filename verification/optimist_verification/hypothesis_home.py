"""Keep Hypothesis's scratch files out of the working directory while one of our searches runs.

Even without a database it writes a cache of constants to its home folder, and it has one home for
the whole process. So the home is borrowed, and given back exactly as it was, set or not.
"""

import contextlib
import threading
from collections.abc import Iterator

import platformdirs
from hypothesis import configuration

_HOME = "__hypothesis_home_directory"  # it has a public setter, but no getter
_lock = threading.Lock()
_homes_found: list[str | None] = []
"""One for each search in progress. The first is the host's."""


@contextlib.contextmanager
def borrowed_home() -> Iterator[None]:
    with _lock:
        _homes_found.append(getattr(configuration, _HOME))
        configuration.set_hypothesis_home_dir(
            platformdirs.user_cache_path("optimist") / "hypothesis"
        )
    try:
        yield
    finally:
        with _lock:
            configuration.set_hypothesis_home_dir(_homes_found.pop())
