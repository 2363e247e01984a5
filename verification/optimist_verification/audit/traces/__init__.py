"""Audits of the recorded steps of one run. `verdict` is the way in."""
