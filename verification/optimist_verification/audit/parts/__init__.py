"""Audits of one function: an interval, an inner maximiser, a planner or a simulator."""
