"""How likely a confidence set is to miss the truth: sampled, summed exactly, and bounded."""
