"""Analysis of a known model, by linear programming and arithmetic with many digits."""
