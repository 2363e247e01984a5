"""The option `known_rewards`, with which an episodic learner learns only the transitions."""

from dataclasses import replace

import numpy as np

from optimist_core.algorithms.base import Algorithm
from optimist_core.task import Task
from optimist_reference.planners.evi import PlausibleModels, Sets


def with_known_rewards(
    models: PlausibleModels[Sets], algorithm: Algorithm, task: Task
) -> PlausibleModels[Sets]:
    """Shrink each reward interval to the true mean, if that is known. A bonus stays as it is."""
    if task.mean_rewards is None:
        return models
    low, high = task.reward_range
    means = (task.mean_rewards - low) / (high - low)
    radius = np.zeros_like(means) if algorithm.has_sets else models.reward_radius
    return replace(models, reward_centre=means, reward_radius=radius)
