"""
Regret against its bound
========================

UCRL2's theorem says nothing on RiverSwim until billions of steps have passed. The leap engine draws
whole episodes at once, so it can go that far.
"""

# %%
import optimist

results = optimist.experiment("ucrl2", "riverswim", horizon=10**12, runs=30, engine="leap")
results.plot("long.pdf", metric="pseudo_regret", log_x=True, log_y=True, bounds=True)
