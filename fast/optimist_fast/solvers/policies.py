"""Gain, bias and stationary distribution of a given policy."""

import contextlib

import numpy as np

from optimist_core.arrays import Floats
from optimist_core.mdp import MDP
from optimist_core.solution import Evaluation
from optimist_fast.solvers import many_digits
from optimist_fast.solvers.chains import Chain, merge_close
from optimist_fast.solvers.linear import IllConditioned
from optimist_fast.solvers.scaled import Scaled, dwarfed


def evaluate(mdp: MDP, policy: Floats) -> Evaluation:
    """Evaluate action probabilities [S, A], in floats if they converge and else in decimals."""
    with np.errstate(over="ignore", invalid="ignore"):
        with contextlib.suppress(IllConditioned):
            found = _in_floats(Scaled(mdp), policy)
            if not dwarfed(mdp, found.gain):
                return found
        model = Scaled(mdp, local=True)
        with contextlib.suppress(IllConditioned):
            return _in_floats(model, policy)
    return many_digits.evaluate(mdp, *model.mixture(policy))


def _in_floats(model: Scaled, policy: Floats) -> Evaluation:
    moves, reward = model.mixture(policy)
    chain = Chain(moves, model.least)
    found = chain.poisson(reward)
    return Evaluation(
        model.low + model.width * merge_close(found.gain.high, chain.unit(reward)),
        model.width * chain.bias(found),
        chain.long_run(model.mdp.start),
    )
