"""
A first regret figure
=====================

Three learners swim up the river of six states, thirty times each.
"""

# %%
# The keys of the dictionary become the labels in tables and figures.
import optimist

algorithms = {"UCRL2": "ucrl2", "UCRL3": "ucrl3", "UCRL-bet": "ucrl-bet"}
results = optimist.experiment(algorithms, "riverswim", horizon=10**6, runs=30)
print(results.table("text", metric="pseudo_regret"))

# %%
# The pseudo-regret adds up the gaps of the actions played, so it is free of the rewards' noise.
# Each band is the 95% interval of a mean.
results.plot("regret.pdf", metric="pseudo_regret", log_x=True, log_y=True)

# %%
# Runs with the same index share their random numbers, so the comparison is paired.
pairs = results.compare("pseudo_regret", baseline="UCRL3")
print(pairs[["algorithm", "other", "ratio", "ratio_low", "ratio_high"]])
