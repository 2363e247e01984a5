"""UCRL3's sets as section 3.1 of its paper prints them. docs/ucrl.md says where ours differ."""

import numpy as np

from optimist_core.arrays import Floats
from optimist_fast.episodic import EpisodicLearner

ETA = 1.12
HALVINGS = 36
INSIDE = 1e-15


def use_printed_sets(learner: EpisodicLearner, delta: float, scale: float) -> None:
    """Overwrite the sets of the visited pairs."""
    models, statistics = learner.models, learner.statistics
    pairs, states = len(statistics.visits), len(learner.plan.ranking.order)
    level, n = delta / ((3 + 3 * states) * pairs), statistics.visits.clip(1)
    beta = np.sqrt(2 * (1 + 1 / n) * np.log(np.sqrt(n + 1) / level) / n)
    blocks = np.log(n.clip(2)) * np.log(ETA * n) / np.log(ETA) ** 2
    peeling = np.where(n > 1, ETA * np.log(blocks / level) / n, 1 / INSIDE)  # ℓ has no value at 1

    owner = np.repeat(np.arange(pairs), np.diff(statistics.first))
    estimate = statistics.samples / n[owner]
    of = np.concatenate([owner, owner, np.arange(pairs)])
    centre = np.concatenate([estimate, estimate, np.zeros(pairs)])
    far = (np.arange(len(of)) >= len(owner)).astype(np.float64)
    ends = _ends(centre, far, beta[of], peeling[of])
    ends = np.where(statistics.visits[of] > 0, centre + scale * (ends - centre), far)
    parts = np.split(ends.clip(0, 1), [len(owner), 2 * len(owner)])
    for limit, part in zip(models.transitions, parts, strict=True):
        limit[:] = part
    if not models.known_rewards:
        bernstein = np.sqrt(2 * statistics.reward_variance * peeling) + 7 / 3 * peeling
        radius = scale * np.maximum(beta / 2, bernstein)
        models.reward_radius[:] = np.where(statistics.visits > 0, radius, 1)


def _ends(estimate: Floats, far: Floats, beta: Floats, peeling: Floats) -> Floats:
    inner, outer = estimate, far
    for _ in range(HALVINGS):
        q = ((inner + outer) / 2).clip(INSIDE, 1 - INSIDE)
        variance, off_half = q * (1 - q), np.where(abs(q - 0.5) < 1e-7, 0.5 + 1e-7, q)
        g = np.where(
            (q > estimate) & (q >= 0.5), variance, (0.5 - off_half) / np.log(1 / off_half - 1)
        )
        reach = np.minimum(np.sqrt(2 * variance * peeling) + peeling / 3, beta * np.sqrt(g))
        inside = abs(q - estimate) <= reach
        inner, outer = np.where(inside, q, inner), np.where(inside, outer, q)
    return outer
