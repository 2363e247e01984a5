"""
Regret against the size of the model
====================================

A bar in an option's value stands for one model for each value.
"""

# %%
import optimist

algorithms = {"UCRL2": "ucrl2", "UCRL3": "ucrl3", "UCRL-bet": "ucrl-bet"}
results = optimist.experiment(algorithms, "riverswim:states=4|5|6|8", horizon=2 * 10**6, runs=30)
results.plot_against("states", "states.pdf", metric="pseudo_regret")

# %%
# The same results, as a table for a paper.
print(results.table("latex", layout="wide", metric="pseudo_regret"))
