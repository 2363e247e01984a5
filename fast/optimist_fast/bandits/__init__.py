"""What the bandit rules share: their interface, and the search for the largest index."""
