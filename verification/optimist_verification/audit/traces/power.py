"""How a report says what a trace that passed could have shown."""

SCALES = (0.5, 0.8, 1.25, 2.0)

UNCONSTRAINED = (
    "no choice of actions could have been refuted, so passing says nothing about the planner or "
    "its radii. A longer trace, on a model in which the actions differ, would settle it"
)


def describe_power(ruled_out: list[float]) -> str:
    """Say which factors on all radii the steps would have exposed, and which not."""
    exposed = ", ".join(f"{scale:g}" for scale in ruled_out)
    missed = ", ".join(f"{scale:g}" for scale in SCALES if scale not in ruled_out)
    exposed, missed = (" or ".join(listed.rsplit(", ", 1)) for listed in (exposed, missed))
    text = "these steps would have exposed other actions"
    text += f", and radii scaled by {exposed}" if exposed else ""
    return f"{text}, but not radii scaled by {missed}" if missed else text
