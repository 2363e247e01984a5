"""The sentences that tell an author how the form that fits differs from the one they named."""

from collections.abc import Callable
from dataclasses import replace

from optimist_verification.audit.traces.factors import Slip, blame, factor_range, range_in_words
from optimist_verification.audit.traces.forms import Form, published_forms

SENTENCES: dict[object, str] = {
    "late": "Your episodes end one play late, as a test with ≤ in place of < would make them.",
    "1/sqrt(t)": "Your radii use delta = 1/√t in place of a fixed delta.",
    "stale": (
        "Your planner uses new radii around the previous episode's estimates; update the "
        "estimates before you plan."
    ),
}


def describe(declared: Form, fit: Form, slip: Slip | None, allows: Callable[[Form], bool]) -> str:
    sentences, choices = [], {}
    published = published_forms(declared)
    if all(fit.algorithm != form.algorithm for form in published):
        sentences.append(f"Your learner plays {fit.algorithm}, not {declared.algorithm}.")
    for name in ("reward_scale", "transition_scale", "ends", "delta", "estimates", "precision"):
        if all(getattr(fit, name) != getattr(form, name) for form in published):
            choices[name] = getattr(fit, name)
    if choices.keys() & {"reward_scale", "transition_scale"}:
        sentences += _radii(declared, fit, slip, allows)
    sentences += [SENTENCES[value] for value in choices.values() if value in SENTENCES]
    if "precision" in choices:
        sentences.append(
            f"Your actions fit a planner that stops at a precision of {fit.precision:g}."
        )
    if choices:
        listed = (f"{k}={v}" if isinstance(v, str) else f"{k}={v:.4g}" for k, v in choices.items())
        sentences.append(f'If that is deliberate, declare "{",".join(listed)}".')
    return " ".join(sentences)


def _radii(
    declared: Form, fit: Form, slip: Slip | None, allows: Callable[[Form], bool]
) -> list[str]:
    """The range of each factor with the other one held, starting with one that has changed."""
    if fit.reward_scale == fit.transition_scale:
        ends = factor_range(
            lambda x: allows(replace(fit, reward_scale=x, transition_scale=x)), fit.reward_scale
        )
        lead = f"Both of your radii are {range_in_words(*ends)} times those of {fit.algorithm}"
        return [lead + blame(slip, fit.reward_scale)]
    rewards = factor_range(lambda x: allows(replace(fit, reward_scale=x)), fit.reward_scale)
    moves = factor_range(lambda x: allows(replace(fit, transition_scale=x)), fit.transition_scale)
    parts = [("transition", moves, fit.transition_scale), ("reward", rewards, fit.reward_scale)]
    if fit.transition_scale == declared.transition_scale:
        parts.reverse()
    (kind, ends, factor), (other, other_ends, _) = parts
    lead = f"Your {kind} radius is {range_in_words(*ends)} times that of {fit.algorithm}"
    lead += blame(slip, factor)
    return [
        lead,
        f"The {other} radius is then {range_in_words(*other_ends)} times the published one.",
    ]
