"""
Look into a run
===============

A regret curve shows that UCRL2 is slow on a long river. This page shows why.
"""

# %%
# Each plan promises a gain near 1 for as long as some state is barely known. Meanwhile the visits
# creep up the river, one state at a time.
import optimist

optimist.inspect("ucrl2", "riverswim:states=12", horizon=10**7, out="run.pdf")

# %%
# The same run is also a table, with a row for each episode.
table = optimist.episodes("ucrl2", "riverswim:states=12", horizon=10**7)
print(table[["start", "length", "optimistic_gain", "true_gain", "regret"]].iloc[::50])
