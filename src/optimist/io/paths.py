"""Which text names a file, and what every reader checks before it opens one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from optimist_core.errors import InputError

MAX_BYTES = 10**9

PRISM_SUFFIXES = (".tra", ".trew", ".srew", ".prism", ".nm")
MODEL_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".pq", ".npz", ".mat", *PRISM_SUFFIXES)


def path_and_options(text: str, folder: str | os.PathLike[str] = "") -> tuple[str, str] | None:
    """Split ``model.npz:start=2``, or give None if the text names no file in the folder.

    A path may hold colons itself, so the longest one that is a file wins.
    """
    colons = [at for at, character in enumerate(text) if character == ":"]
    splits = [(text, ""), *((text[:at], text[at + 1 :]) for at in reversed(colons))]
    for path, options in splits:
        if os.path.isfile(os.path.join(folder, path)):
            return path, options
    for path, options in splits:
        if path.lower().endswith(MODEL_SUFFIXES):
            return path, options
    return (text, "") if os.path.exists(os.path.join(folder, text)) else None


@contextlib.contextmanager
def reading(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give the path of a file within the size limit, and put its name on any refusal."""
    name = os.fspath(path)
    try:
        if not os.path.isfile(name):
            raise InputError("not a regular file" if os.path.exists(name) else "no such file")
        require_bytes(os.path.getsize(name))
        yield Path(name).absolute()
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def require_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"a file may hold {MAX_BYTES:,} bytes, got {size:,}")
