"""KL-UCRL."""

from optimist_core.algorithms.base import Optimistic


class KLUCRL(Optimistic):
    """KL balls, with radii that depend on the horizon."""

    name = "kl-ucrl"
    sources = (
        "Filippi, Cappé and Garivier (2010), "
        "Optimism in Reinforcement Learning and Kullback-Leibler Divergence",
    )
