"""The long run of a given policy, and of every deterministic policy of a tiny model."""

import itertools
import math
from decimal import Decimal

import numpy as np

from optimist_core.arrays import Floats
from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_core.solution import Evaluation
from optimist_reference.solvers import precise
from optimist_reference.solvers.chains import Chain

MAX_POLICIES = 10_000


def evaluate(mdp: MDP, policy: Floats) -> Evaluation:
    """Gain, bias and stationary distribution, for action probabilities [S, A]."""
    with precise.enough_digits(mdp, policy):
        weights, finest = precise.distributions(policy), precise.finest_reward(mdp)
        chain = Chain((weights[:, :, None] * precise.transitions(mdp)).sum(axis=1))
        reward = (weights * precise.decimals(mdp.rewards)).sum(axis=1)
        return Evaluation(
            precise.rounded(chain.gain(reward), finest),
            precise.rounded(chain.bias(reward), finest),
            precise.rounded(chain.long_run(mdp.start), Decimal(1)),
        )


def best_of_all_policies(mdp: MDP) -> tuple[Floats, Floats]:
    """By definition g* is the greatest gain, and h* the greatest bias of a policy with g*."""
    choices = [np.flatnonzero(row) for row in mdp.available]
    if (count := math.prod(map(len, choices))) > MAX_POLICIES:
        raise InputError(f"at most {MAX_POLICIES:,} policies can be tried, but there are {count:,}")
    certain = np.eye(mdp.actions)
    tried = [evaluate(mdp, certain[list(policy)]) for policy in itertools.product(*choices)]
    gain = np.max([each.gain for each in tried], axis=0)
    tie = float(precise.TIE) * (abs(gain) + float(precise.finest_reward(mdp)))
    return gain, np.max([each.bias for each in tried if (gain - each.gain <= tie).all()], axis=0)
