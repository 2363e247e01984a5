"""Slips in a running mean of rewards, each as the means that it gives before any step."""

from bisect import bisect
from functools import cache
from itertools import pairwise

import numpy as np

from optimist_core.arrays import Floats
from optimist_verification.audit.traces.forms import BiasedMeans
from optimist_verification.audit.traces.reconstruction import History


def biased_means(history: History, starts: list[int]) -> list[BiasedMeans]:
    """For a learner whose episodes begin at `starts`."""

    def with_initial(value: float) -> BiasedMeans:
        def at(step: int) -> Floats:
            return (value + history.paid(step)) / (1 + history.visits(step))

        return BiasedMeans(f"reward means that count an initial {value:g} as one more sample", at)

    @cache
    def by_episode() -> list[Floats]:
        means = [np.ones(history.trace.task.available.size)]
        totals = ((history.visits(start), history.paid(start)) for start in starts)
        for (before, paid_before), (after, paid) in pairwise(totals):
            weight = after + 1
            means.append((weight * means[-1] + paid - paid_before) / (weight + after - before))
        return means

    lagging = BiasedMeans(
        "reward means that start at 1 and are updated with a count that already holds the "
        "episode's plays",
        lambda step: by_episode()[bisect(starts, step) - 1],
    )
    return [with_initial(1), with_initial(0), lagging]
