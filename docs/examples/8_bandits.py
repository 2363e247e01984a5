"""
What a mean hides
=================

On a bandit, the greedy rule is sometimes the best of all and sometimes stuck on a poor arm.
"""

# %%
import optimist

rules = {"greedy": "greedy", "UCB1": "ucb1", "KL-UCB": "kl-ucb"}
results = optimist.experiment(rules, "bandit:arms=5", horizon=10**4, runs=200)
results.plot("bandit.pdf", metric="pseudo_regret", log_x=True, log_y=True)

# %%
# The distribution of the final regret shows the runs that the mean averages.
results.plot_distribution("runs.pdf", metric="pseudo_regret")
