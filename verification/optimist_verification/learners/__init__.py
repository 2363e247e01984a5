"""One module per algorithm, with all that the checks are told of it independently of the twins."""

from functools import cache

from optimist_core.discovery import members
from optimist_verification.learners.base import Evidence, Kind, lookup


def evidence_for(algorithm: Kind) -> Evidence[Kind]:
    """A user's subclass has the evidence of its parent, and an own radius has the defaults."""
    discover()
    return lookup(algorithm)


@cache
def discover() -> list[object]:
    """Import the modules here. That waits for the first use, as their claims import the checks."""
    return members(__name__)
