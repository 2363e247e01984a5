"""Two models on [0, 1] whose optimal gain is known exactly.

In both, h(x) = c·x and the rewards are r(x, a) = g + h(x) − E h(next state) − gap(x, a), where the
gap is 0 for action 0 below 1/2 and for action 1 above it, and positive otherwise. So (g, h) solves
the optimality equation, and as h is bounded, g is the optimal gain.
"""

import math

from optimist_core.continuous import ContinuousMDP
from optimist_core.environments.registry import environment


@environment
def tilt() -> ContinuousMDP:
    """A Lipschitz model on [0, 1], where state and action tilt the next state's density."""
    return ContinuousMDP(
        actions=2,
        mean_reward=_tilt_reward,
        next_state=_tilt_move,
        holder_constant=0.9,
        holder_exponent=1,
        optimal_gain=0.5,
        bias_span=0.6,
    )


def _tilt_reward(x: float, action: int) -> float:
    gap = 0.4 * max(0.0, 0.5 - x if action else x - 0.5)
    return 0.2 + 0.1 * (1 - action) + 0.5 * x - gap


def _tilt_move(x: float, action: int, u: float) -> float:
    """Density 2y with probability (x + action)/2, else 2(1 − y). The mean is (2 + x + action)/6."""
    upward = (x + action) / 2
    return math.sqrt(u / upward) if u < upward else 1 - math.sqrt((u - upward) / (1 - upward))


@environment
def window() -> ContinuousMDP:
    """A model on [0, 1] with Hölder exponent 1/2, where the next state lies in a moving window."""
    return ContinuousMDP(
        actions=2,
        mean_reward=_window_reward,
        next_state=_window_move,
        holder_constant=1,
        holder_exponent=0.5,
        optimal_gain=0.6,
        bias_span=0.4,
    )


def _window_reward(x: float, action: int) -> float:
    gap = 0.3 * math.sqrt(max(0.0, 0.5 - x if action else x - 0.5))
    return 0.5 + 0.4 * x - 0.1 * (math.sqrt(x) + action) - gap


def _window_move(x: float, action: int, u: float) -> float:
    """Uniform on a window of width 1/2 that begins at (√x + action)/4."""
    return (math.sqrt(x) + action) / 4 + u / 2
