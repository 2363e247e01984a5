"""The leap engine: at the longest horizon, and where it has least to gain."""

import optimist
from optimist.settings import Engine

from . import Table
from .clock import draw, seconds

LEARNERS = (
    *("ucrl2", "ucrl3", "ucrl2b", "kl-ucrl", "ucrl-mix", "psrl", "colored-ucrl2"),
    *("scal:span=10", "scal-plus:span=10"),
)
MODELS = ("riverswim:states=25", "four-room", "two-room", "garnet:states=100")
ENGINES: tuple[Engine, ...] = ("leap", "fast")
UNSUITED = (
    ("riverswim:states=25", 10**5),
    ("riverswim:states=25", 10**7),
    ("garnet:states=100", 10**7),
    ("garnet:states=100", 10**8),
    ("garnet:states=1000", 10**8),
    ("garnet:states=10000", 10**8),
)


def _seconds(learner: str, model: str, horizon: int, engine: Engine, repeat: int) -> float:
    mdp = optimist.make(model)
    optimist.run(learner, mdp, horizon=1, runs=1, engine=engine)
    return seconds(lambda: optimist.run(learner, mdp, horizon, 1, engine=engine), repeat)


def leap() -> Table:
    """Millions of draws for one run of 1e12 steps, with planning and solving the model."""
    yield "learner", *MODELS
    for learner in LEARNERS:
        times = [_seconds(learner, model, 10**12, "leap", repeat=1) for model in MODELS]
        yield learner, *(time / draw() / 1e6 for time in times)


def leap_overhead() -> Table:
    """UCRL2's time on the leap engine over that on the fast one, where episodes are short."""
    yield "model", "horizon", "ratio"
    for model, horizon in UNSUITED:
        leaping, stepping = (_seconds("ucrl2", model, horizon, e, 3) for e in ENGINES)
        yield model, f"{horizon:.0e}", leaping / stepping
