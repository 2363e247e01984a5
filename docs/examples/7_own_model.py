"""
A model of your own
===================

A machine wears out as it runs. When should it be repaired, and how soon does a learner find out?
"""

# %%
# The state is the wear, from 0 to 4. Action 0 runs the machine, and action 1 repairs it.
import numpy as np

import optimist

transitions = np.zeros((5, 2, 5))
for wear in range(5):
    transitions[wear, 0, wear] += 0.8
    transitions[wear, 0, min(wear + 1, 4)] += 0.2
    transitions[wear, 1, 0] = 1
rewards = np.column_stack([[0.9, 0.85, 0.6, 0.3, 0.1], np.zeros(5)])
machine = optimist.MDP(transitions, rewards, noise="bernoulli")

# %%
# With the model known, the best policy can be computed.
solution = optimist.solve(machine)
print(f"policy {solution.policy}, gain {solution.gain[0]:.4f}")
print(f"diameter {optimist.diameter(machine):.1f}")

# %%
# A learner is told only the model's size and the range of its rewards.
algorithms = {"UCRL2": "ucrl2", "UCRL3": "ucrl3", "UCRL-bet": "ucrl-bet"}
results = optimist.experiment(algorithms, {"machine": machine}, horizon=10**6, runs=30)
results.plot("machine.pdf", metric="pseudo_regret", log_x=True, log_y=True)
