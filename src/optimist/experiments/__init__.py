"""From a grid of algorithms and models to the numbers of its runs."""
