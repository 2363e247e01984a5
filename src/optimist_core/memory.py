"""Refuse work that would not fit in memory, before it starts."""

import contextlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from optimist_core.errors import InputError

ALWAYS_FITS = 2**24
"""Asking the system about fewer bytes than this would take longer than the work."""

MEMBERSHIPS, CONTROL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}
"""By controller, for versions 2 and 1 of Linux's control groups."""


def require_memory(what: str, needed: float) -> None:
    """Refuse `what`, such as "building this model", if it needs more new bytes than there are."""
    if needed > ALWAYS_FITS and needed > (available := available_memory()):
        raise InputError(
            f"{what} needs about {needed / 1e9:,.2f} GB of memory, "
            f"but {available / 1e9:,.2f} GB is available"
        )


def available_memory() -> int:
    """The bytes left by the machine (without swap), by `ulimit -v`, and by a container or job."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    rooms = [psutil.virtual_memory().available, *(cap - used.rss for cap in _group_limits())]
    if hasattr(psutil, "RLIMIT_AS"):
        cap = process.rlimit(psutil.RLIMIT_AS)[0]
        if cap != psutil.RLIM_INFINITY:
            rooms.append(cap - used.vms)
    return max(0, int(min(rooms)))


def _group_limits() -> Iterator[int]:
    for line in MEMBERSHIPS.read_text().splitlines() if MEMBERSHIPS.exists() else []:
        _, controller, path = line.split(":", 2)
        group = PurePosixPath(path.lstrip("/"))
        for level in (group, *group.parents) if controller in LIMIT_FILES else ():
            file = CONTROL_GROUPS / controller / level / LIMIT_FILES[controller]
            # A group without a limit has no such file, or has "max" in it.
            with contextlib.suppress(OSError, ValueError):
                yield int(file.read_text())
