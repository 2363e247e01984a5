"""Counts and empirical estimates."""

from optimist_reference.loop import Statistics as Statistics
