"""cvc5 checks z3's answers again (docs/proofs.md)."""

from collections.abc import Callable
from dataclasses import replace

from optimist_verification.claim import Claim, Effort
from optimist_verification.claims import floats, proofs
from optimist_verification.proofs import maximisers
from optimist_verification.proofs.inputs import Case, every_case, proved
from optimist_verification.proofs.second_opinion import rechecked


def _checked_again(original: Claim) -> Claim:
    def check(effort: Effort) -> str:
        with rechecked() as confirmed:
            scope = original.check(Effort(seed=effort.seed))
        return f"{len(confirmed)} distinct answers, each with a checked proof, for: {scope}"

    return Claim(f"cvc5 agrees: {original.name}", "proved", check, full_only=True)


def _small_cases(original: Claim, theorem: Callable[[Case], None]) -> Claim:
    """cvc5 may not settle a maximiser of 25 states within the time limit."""

    def check(effort: Effort) -> str:
        paths = proved(theorem, zip(every_case(4)))
        return f"all real inputs, for every order and support up to 4 states; {paths} paths"

    return replace(original, check=check)


ranking_is_right = _checked_again(proofs.ranking_is_right)
ranking_of_any_size = _checked_again(proofs.ranking_of_any_size)
stopping_test = _checked_again(proofs.stopping_test)
l1_maximiser = _checked_again(_small_cases(proofs.l1_maximiser, maximisers.l1_is_maximal))
box_maximiser = _checked_again(_small_cases(proofs.box_maximiser, maximisers.box_is_maximal))
loop_invariants = _checked_again(proofs.loop_invariants)
noss_parts = _checked_again(proofs.noss_parts)
noss_bound = _checked_again(proofs.noss_bound)
noss_search = _checked_again(proofs.noss_search)
scopt_step = _checked_again(proofs.scopt_step)
padding_suffices = _checked_again(floats.padding_suffices)
