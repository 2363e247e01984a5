"""Every learner for finite MDPs on one fixed set of models."""
