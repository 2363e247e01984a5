"""The regret theorems in Coq, rebuilt against the reference's formulas (docs/theorem.md)."""

from optimist_verification.claim import Effort, claim
from optimist_verification.theory_check import build, formulas

THEOREMS = {
    "Theorems.ucrl2_regret": "Statement.ucrl2_claim",
    "Theorems.ucrl2_certified_regret": "Statement.ucrl2_certified_claim",
    "Theorems.ucb_regret": "Statement.ucb_claim",
    "Theorems.ucrl2_exists": "Statement.ucrl2_exists_claim",
    "Theorems.ucb_exists": "Statement.ucb_exists_claim",
    "Planning.stopping_test_suffices": "_",
    "Example.ucrl2_on_two_states": "_",
    "Example.staying_breaks_the_bound": "_",
    "Maximisers.summation_by_parts": "_",
    "Maximisers.ball_loop": "_",
    "Maximisers.ball_maximum": "_",
    "Maximisers.box_loop": "_",
    "Maximisers.box_maximum": "_",
    "BernsteinEnds.centre_between_ends": "_",
    "BernsteinEnds.upper_end_moves_little": "_",
    "BernsteinEnds.lower_end_moves_little": "_",
}


@claim("Coq: the regret bounds of UCRL2 and UCB hold in every model", "proved")
def regret_theorems(effort: Effort) -> str:
    version, axioms = build.check(build.theory_folder(), formulas.agreement(), THEOREMS)
    return (
        f"all sizes, horizons and delta, in exact arithmetic, for the reference's radii and "
        f"bounds; UCB's with its tie tolerance added at each step; the lemmas on maximisers and "
        f"interval ends; Coq {version}, with {len(axioms)} axioms of its standard library"
    )
