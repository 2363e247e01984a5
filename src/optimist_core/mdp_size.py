"""Refuse a model by its size, before its memory is allocated."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from optimist_core.errors import InputError
from optimist_core.memory import require_memory

MAX_PAIRS = 10**7
MAX_OUTCOMES = 10**8

# Peak bytes, from tests/benchmarks/model_memory.py.
PAIR_BYTES = 60
LISTING_BYTES = 54
"""For each transition, to make the tables or columns that a constructor is given."""
ASSEMBLY_BYTES = 90
"""For each transition, to make a model from those."""
NOISE_BYTES = 120
"""For each transition, to split it in two by a coin."""

SizeCheck = Callable[[int, int], object]
_checks: ContextVar[tuple[SizeCheck, ...]] = ContextVar("size_checks", default=())


@contextlib.contextmanager
def checking_size(check: SizeCheck) -> Iterator[None]:
    """Call `check(states, actions)` before a model is built in this block; it refuses by raising.

    It may be called several times for one model, and with less than the full size while the
    states of a Gymnasium table are being found.
    """
    token = _checks.set((*_checks.get(), check))
    try:
        yield
    finally:
        _checks.reset(token)


def require_size(
    states: int, actions: int, outcomes: int, noise: str | None = None, *, listed: bool = False
) -> None:
    """`listed` says that the transitions are already in memory, as columns or a sparse matrix."""
    if not 1 <= states * actions <= MAX_PAIRS:
        raise InputError(
            f"a model should have 1 to {MAX_PAIRS:,} state-action pairs, got {states} × {actions}"
        )
    if outcomes > MAX_OUTCOMES:
        raise InputError(f"a model may list {MAX_OUTCOMES:,} transitions, got {outcomes:,}")
    for check in _checks.get():
        check(states, actions)
    each = ASSEMBLY_BYTES + (NOISE_BYTES if noise else 0) + (0 if listed else LISTING_BYTES)
    require_memory(
        f"building a model with {outcomes:,} transitions",
        PAIR_BYTES * states * actions + each * outcomes,
    )
