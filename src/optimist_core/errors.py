"""The failures that a caller may want to catch."""


class OptimistError(Exception):
    """Base of every expected failure."""


class InputError(OptimistError, ValueError):
    """A model, name or parameter breaks a rule. The message names the rule and the value."""


class PlanningError(OptimistError, RuntimeError):
    """A planner or solver could not meet its stopping test."""
