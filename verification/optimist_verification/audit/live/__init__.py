"""Audits of a learner that is run on models made for the purpose. `verdict` is the way in."""
