"""
Find a fault from a trace
=========================

This UCRL2 has a slip that is easy to make. The auditor sees only its states, actions and rewards.
"""

# %%
# The transition radius lacks the factor S under its root.
import numpy as np

import optimist
from optimist import audit


class AlmostUCRL2:
    def plan(self, statistics):
        (S, A), t, delta = statistics.visits.shape, statistics.time, 0.05
        n = np.maximum(1, statistics.visits)
        bonus = np.sqrt(3.5 * np.log(2 * S * A * t / delta) / n)
        radius = np.sqrt(14 * np.log(2 * A * t / delta) / n)
        rewards = np.minimum(1, statistics.reward_mean + bonus)
        return optimist.evi(rewards, optimist.L1Balls(statistics.counts, radius), t**-0.5)


# %%
# Its regret gives no warning, for it is lower than that of the real UCRL2.
learners = {"UCRL2": "ucrl2", "with the slip": AlmostUCRL2}
optimist.experiment(learners, "riverswim", 10**5, runs=30, jobs=1).plot("slip.pdf")

# %%
# A trace is a plain table, so it could as well come from a program in another language.
optimist.run(AlmostUCRL2, "riverswim", 10**5, runs=1, trace="trace.csv")
report = audit.trace("trace.csv", "ucrl2", model="riverswim")
print(report)
assert report.verdict == "faulty"
