"""REGAL's idea, with a guess in place of the bound on the bias span."""

from optimist_core.algorithms.base import Facts, Optimistic
from optimist_core.algorithms.span_bounded import SCAL


class REGAL(Optimistic):
    """Our computable reading of REGAL: ScOpt under a guessed span that doubles."""

    name = "regal"
    sources = ("bartlett2009regal", *SCAL.sources)
    deterministic = False
    plans_by_scopt = True

    @property
    def departure(self) -> str:
        return (
            "Our REGAL is a computable reading of that algorithm, whose own planning problem has "
            "no known solver: it uses SCAL's sets and ScOpt, with the least power of 2 that is at "
            "least t^(1/4) as its guess of the bias span."
        )

    def setting_caveats(self) -> list[str]:
        own = "regal is our computable reading of REGAL, and no regret guarantee is stated for it"
        return [own, *super().setting_caveats()]

    def model_caveats(self, facts: Facts) -> list[str]:
        if not facts.weakly_communicating:
            return ["the model is not weakly communicating, so the regret may be linear"]
        low, high = facts.mdp.reward_range
        if facts.solution.bias_span / (high - low) <= facts.horizon**0.25:
            return []
        return [
            f"the optimal bias span {facts.solution.bias_span:.6g} is above T^(1/4) times the "
            "reward range, so the guess is too small for much or all of the run"
        ]
