"""The outward padding of radii and interval ends covers their rounding (docs/floats.md)."""

from optimist_verification.claim import Effort, claim
from optimist_verification.proofs.floats import formulas, padding
from optimist_verification.proofs.inputs import proved


@claim("Floats: the formulas of UCRL2's and UCRL3's sets have small relative errors", "proved")
def rounding_is_bounded(effort: Effort) -> str:
    parts = [
        ("UCRL2's radii", formulas.ucrl2_radii(), formulas.RADIUS_ERROR),
        ("UCRL3's reward radius", formulas.ucrl3_reward_radii(), formulas.RADIUS_ERROR),
        ("its two terms", formulas.ucrl3_terms(), formulas.TERM_ERROR),
        ("its Bernstein ends", formulas.bernstein_ends(), formulas.END_ERROR),
    ]
    errors = ", ".join(f"{part[0]} {formulas.worst(*part)}" for part in parts)
    return f"by Gappa, in units of 2^-53, if log is within 2 ulp: {errors}"


@claim("Floats: the padding outweighs those errors", "proved")
def padding_suffices(effort: Effort) -> str:
    proved(padding.radii_are_covered)
    proved(padding.starting_ends_are_covered)
    return (
        "radii, and optimistic rewards if the stored mean is within 2^-45; UCRL3's interval ends "
        "as they are before Newton's method"
    )
