"""KL-UCRL."""

from optimist_core.algorithms.base import Optimistic


class KLUCRL(Optimistic):
    """KL balls, with radii that depend on the horizon."""

    name = "kl-ucrl"
    guarantee = "rate"
    sources = ("filippi2010optimism",)
