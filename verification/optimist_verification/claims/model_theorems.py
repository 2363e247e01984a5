"""Theorems about a known model, tested on the fast twin's answers for generated models."""

import numpy as np
from hypothesis import strategies as st

from optimist_core.mdp import MDP
from optimist_fast.solvers.distances import diameters, effective_support
from optimist_fast.solvers.optimal import solve
from optimist_fast.solvers.structure import is_communicating
from optimist_verification.claim import Effort, claim, for_all, require, require_close
from optimist_verification.claims.theorems import ROUNDING, share_of_diameter
from optimist_verification.differential.strategies import Tables, model_tables


@claim("Theorem: the bias span and local diameters are at most D, and L <= K - 1", "tested")
def inequalities(effort: Effort) -> str:
    shares = []

    def check(tables: Tables) -> None:
        mdp = tables.mdp()
        successors = np.count_nonzero(tables.transitions, axis=2)
        excess = (effective_support(mdp) - (successors - 1))[mdp.available].max()
        require(excess <= ROUNDING, f"an effective support is {excess} above K - 1")
        if is_communicating(mdp):
            found, span = diameters(mdp), solve(mdp).bias_span / np.ptp(mdp.reward_range)
            share_of_diameter("a local diameter", found.local.max(), found.overall)
            shares.append(share_of_diameter("the bias span", span, found.overall))

    cases = for_all(model_tables(), check, effort.size(60, 3000), effort.seed)
    return (
        f"{cases} models on 1 to 5 states, {len(shares)} of them communicating; the bias span "
        f"reaches {max(shares):.0%} of D"
    )


@st.composite
def _disguises(draw: st.DrawFn) -> tuple[Tables, list[int], float, float]:
    tables = draw(model_tables())
    order = draw(st.permutations(range(len(tables.available))))
    scale = draw(st.sampled_from([1e-6, 0.3, 1, 1e6]))
    return tables, list(order), scale, scale * draw(st.integers(-5, 5))


@claim("Theorem: optimal values follow a relabelling of states and a change of units", "tested")
def invariance(effort: Effort) -> str:
    def check(case: tuple[Tables, list[int], float, float]) -> None:
        tables, order, scale, shift = case
        mdp = tables.mdp()
        disguised = MDP(
            tables.transitions[order][..., order],
            scale * tables.rewards[order] + shift,
            available=tables.available[order],
        )
        before, after = solve(mdp), solve(disguised)
        error = ROUNDING * (1 + before.bias_span)
        require_close("gain", (after.gain - shift) / scale, before.gain[order], ROUNDING)
        require_close("bias", after.bias / scale, before.bias[order], error)
        local = diameters(disguised).local, diameters(mdp).local[order]
        require_close("local diameter", *local, relative=ROUNDING)

    cases = for_all(_disguises(), check, effort.size(40, 2000), effort.seed)
    return f"gain, bias and local diameters of {cases} models, scales from 1e-6 to 1e6; to 1e-9"
