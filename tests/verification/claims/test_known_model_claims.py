"""Each claim about known models holds, and fails when a fault is planted."""

import numpy as np
import pytest

from optimist_core.mdp import MDP
from optimist_fast.solvers import chains, distances, iteration, optimal
from optimist_fast.solvers.improvement import Criterion
from optimist_reference.solvers import chains as reference_chains
from optimist_verification.claim import Claim, Effort, Refuted
from optimist_verification.claims import known_models

CLAIMS = [name for name, value in vars(known_models).items() if isinstance(value, Claim)]


def all_tied(model, *_):
    return Criterion(np.zeros_like(model.rewards), np.zeros_like(model.rewards))


def ignoring_availability(mdp, sweeps, right=iteration.value_iteration):
    table = mdp.transitions.toarray().reshape(mdp.states, mdp.actions, mdp.states)
    return right(
        MDP(np.where(mdp.available[..., None], table, 1 / mdp.states), mdp.rewards), sweeps
    )


def from_state_zero(chain, _, right=chains.Chain.long_run):
    return right(chain, 0)


def uncentred(chain, reward, right=reference_chains.Chain.bias):
    bias = right(chain, reward)
    return bias - bias[0]


FAULTS = {
    "optimal_gain": (optimal, "merge_close", lambda gain, _: gain + 1e-11),
    "optimal_bias": (optimal, "_by_timing", all_tied),
    "every_policy": (reference_chains.Chain, "bias", uncentred),
    "given_policy": (chains.Chain, "long_run", from_state_zero),
    "travel": (distances, "_least_times", lambda model, allowed, steps, policy: steps),
    "iterates": (iteration, "value_iteration", ignoring_availability),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_the_claim_holds(name):
    getattr(known_models, name).check(Effort())


@pytest.mark.parametrize("name", CLAIMS)
def test_the_claim_fails_on_a_planted_fault(name, monkeypatch):
    monkeypatch.setattr(*FAULTS[name])
    with pytest.raises(Refuted):
        getattr(known_models, name).check(Effort())
