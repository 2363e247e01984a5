"""What a user's episodic learner asks either engine to play."""

from collections.abc import Callable
from typing import NamedTuple

from optimist_core.arrays import Floats, Integers

UNLIMITED = 2**62


class Episode(NamedTuple):
    """A policy, and three limits. The first that is reached ends the episode."""

    policy: Integers | Floats
    """Actions [S], or probabilities [S, A]."""
    budget: Integers
    """The plays allowed to each pair, [S, A], at least 1."""
    max_length: int
    """The steps allowed in all, at least 1."""
    weights: Floats | None
    """[S, A]. No step follows once the weights of the pairs played add up to 1."""


Planner = Callable[[Integers], Episode]
"""The next episode, given how often each of the model's outcomes has come."""
