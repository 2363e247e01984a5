"""The secretary problem as a model with two absorbing states."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from optimist_core.environments.registry import environment
from optimist_core.mdp import MDP
from optimist_core.mdp_size import require_size
from optimist_core.memory import require_memory
from optimist_core.options import Whole

PASS, CHOOSE = 0, 1
BYTES_PER_OPTION = 3200
"""Python's tuples and labels take more than arrays would."""


@environment
def secretary(options: Annotated[Whole, Field(ge=1, le=10**5)] = 10) -> MDP:
    """Choose the best of `options` seen in random order; the start's gain is the best chance.

    State 2t − 2 shows option t when it leads (is the best so far), and state 2t − 3 when it
    trails. The last two states are absorbing: "lost" pays 0 for ever, and "won" pays 1.
    """
    require_size(2 * options + 1, 2, 8 * options)
    require_memory("building this model", BYTES_PER_OPTION * options)
    seen = [f"{t} {rank}" for t in range(1, options + 1) for rank in ("trails", "leads")]
    return MDP.from_outcomes(
        *zip(*_outcomes(options), strict=True),
        state_labels=[*seen[1:], "lost", "won"],
        action_labels=["pass", "choose"],
    )


def _outcomes(options: int) -> Iterator[tuple[int, int, int, float, float]]:
    lost, won = 2 * options - 1, 2 * options
    for state in range(lost):
        t, leads = (state + 3) // 2, state % 2 == 0
        is_best = t / options if leads else 0
        yield state, CHOOSE, won, is_best, 0
        yield state, CHOOSE, lost, 1 - is_best, 0
        if t < options:
            yield state, PASS, 2 * t, 1 / (t + 1), 0
            yield state, PASS, 2 * t - 1, t / (t + 1), 0
        else:
            yield state, PASS, lost, 1, 0
    yield lost, PASS, lost, 1, 0
    yield won, PASS, won, 1, 1
