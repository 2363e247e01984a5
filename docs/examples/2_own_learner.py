"""
A learner of your own
=====================

How much optimism does a learner need? Write one whose confidence sets can be scaled, and see.
"""

# %%
# ``plan`` gets the counts at the start of each episode and returns a policy. The compiled engine
# plays the steps.
from functools import partial

import numpy as np

import optimist


class Balls:
    def __init__(self, optimism):
        self.optimism = optimism

    def plan(self, statistics):
        visits = np.maximum(1, statistics.visits)
        width = self.optimism * np.sqrt(np.log(20 * statistics.time) / visits)
        rewards = np.minimum(1, statistics.reward_mean + width)
        sets = optimist.L1Balls(statistics.counts, 2 * width)
        return optimist.evi(rewards, sets, precision=statistics.time**-0.5)


# %%
# On this model, the middle of the three factors has the least regret. These radii are a guess, and
# come with no guarantee.
learners = {f"optimism {factor}": partial(Balls, optimism=factor) for factor in (0.01, 0.3, 1)}
results = optimist.experiment(learners | {"UCRL2": "ucrl2"}, "riverswim", 10**5, runs=30, jobs=1)
results.plot("optimism.pdf", metric="pseudo_regret", log_x=True, log_y=True)
