import numpy as np

from optimist_core.algorithms.bandits import KLUCB
from optimist_core.task import Task
from optimist_verification.learners.base import Evidence


class KLUCBEvidence(Evidence[KLUCB]):
    has_index = True
    other_variants = (KLUCB(c=0),)

    def arm_cost(self, task: Task) -> float:
        """Of the upper end alone."""
        plays = np.maximum(3, np.arange(task.actions, task.actions + task.horizon))
        return float(np.sum(1 / (plays * np.log(plays) ** self.algorithm.c)))
