"""What the suite consists of. Any change but a new learner needs a new VERSION."""

from typing import NamedTuple

VERSION = 1
HORIZON, RUNS, SEED, DELTA = 10**6, 20, 0, 0.05


class Model(NamedTuple):
    """`span` is the optimal bias span in the model's reward units, rounded up to a whole number."""

    name: str
    span: int


MODELS = {
    "river-6": Model("riverswim:states=6,variant=bourel", 13),
    "river-25": Model("riverswim:states=25,variant=bourel", 60),
    "four-room": Model("four-room", 1),
    "two-room": Model("two-room", 1),
    "garnet": Model("garnet:states=100,actions=4,branching=5,seed=0", 1),
    "jump-river": Model("jump-riverswim", 4),
    "wei-random": Model("wei-random:states=6,actions=2,seed=3", 1),
    "six-arms": Model("six-arms", 606_000),
    "access": Model("access-control:servers=10,release=0.06", 24),
    "leaky": Model("leaky:states=100", 2),
}

LEARNERS = (
    "ucrl2",
    "ucrl2:radii=laplace",
    "ucrl2b",
    "kl-ucrl",
    "ucrl3",
    "ucrl-mix",
    "ucrl-bet",
    "pmevi",
    "regal",
    "psrl",
    "tsde",
    "imed-rl",
    "optimistic-q",
    "scal:span=c",
    "scal-plus:span=c",
    "focus:known_rewards=false,span=c",
    "colored-ucrl2",
)
"""In these names, c stands for each model's `span`."""


def learners_on(model: Model) -> list[str]:
    """LEARNERS, with the model's span filled in."""
    return [name.replace("span=c", f"span={model.span}") for name in LEARNERS]
