"""UCRL-mix."""

from optimist_core.algorithms.base import Optimistic


class UCRLMix(Optimistic):
    """This project's own learner: KL balls and reward bounds from martingales."""

    name = "ucrl-mix"
    growth = 0.5
