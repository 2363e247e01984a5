"""The compiled loops that play a learner against a model."""
