"""The range that a learner is told: stating it, and saying when it suits the rewards badly."""

import numpy as np
from numpy.typing import ArrayLike

from optimist_core import mdp_input
from optimist_core.continuous import ContinuousMDP
from optimist_core.errors import InputError
from optimist_core.mdp import MDP

UNIT_RANGE = (0.0, 1.0)
SMALL_SHARE = 0.1
PENALTY_FACTOR = 100
"""A penalty is a negative reward at least this many times the size of all ordinary ones."""


def with_range(model: MDP | ContinuousMDP, stated: ArrayLike | None) -> MDP | ContinuousMDP:
    if stated is None:
        return model
    if isinstance(model, MDP):
        return model.with_reward_range(stated)
    if mdp_input.stated_range(stated) != UNIT_RANGE:
        raise InputError(f"the reward range of a continuous model is [0, 1], got {stated!r}")
    return model


def range_advice(mdp: MDP) -> str | None:
    """Confidence widths grow with the range, so a needlessly wide one costs regret."""
    least, (low, high) = float(mdp.outcomes.reward.min()), ordinary_rewards(mdp)
    told = shown(mdp.reward_range)
    if least < low:
        return (
            f"a penalty of {least:g} stretches the reward range to {told}, while the other rewards "
            f"lie in {shown((low, high))}, which can slow learning greatly; to forbid an action, "
            "give it the reward -inf, which marks it as unavailable"
        )
    share = (high - low) / (mdp.reward_range[1] - mdp.reward_range[0])
    if not 0 < share < SMALL_SHARE:
        return None
    return (
        f"the rewards lie in {shown((low, high))} and fill {100 * share:.2g}% of the reward range "
        f"{told}, which can slow learning greatly; state a narrower one with "
        "--reward-range LOW HIGH, or reward_range=(low, high) in Python"
    )


def ordinary_rewards(mdp: MDP) -> tuple[float, float]:
    """The least and greatest reward, but for penalties, which are at most half of the values."""
    paid = mdp.outcomes.reward
    if paid.min() >= 0:
        return float(paid.min()), float(paid.max())
    values = np.unique(paid)
    half = len(values) // 2
    size_of_rest = np.maximum(abs(values[1 : half + 1]), abs(values[-1]))
    cuts = np.flatnonzero((size_of_rest > 0) & (-values[:half] / PENALTY_FACTOR >= size_of_rest))
    return float(values[cuts.max(initial=-1) + 1]), float(values[-1])


def shown(ends: tuple[float, float]) -> str:
    """With all digits, so that it can be typed in again."""
    return f"[{', '.join(f'{end:g}' if float(f'{end:g}') == end else repr(end) for end in ends)}]"
