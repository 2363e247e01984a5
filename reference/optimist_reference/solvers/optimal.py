"""Optimal gain and bias: a linear program proposes a policy, and policy iteration checks it.

HiGHS works to 1e-7 and drops coefficients below 1e-9, so on its own it can miss a rare transition.
Its policy is therefore evaluated with many digits and improved until no action is better. With g
the policy's gain, h its bias and w its bias for the reward −h, an action is better if the first
nonzero one of these is positive:

    Pg − g,    r + Ph − h − g,    Pw − w − h.

When none is better by the first two the gain is optimal, and by all three the bias is too.
"""

import contextlib
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from optimist_core.arrays import Integers
from optimist_core.errors import PlanningError
from optimist_core.mdp import MDP
from optimist_core.solution import Solution
from optimist_reference.solvers import precise, programs
from optimist_reference.solvers.chains import Chain
from optimist_reference.solvers.precise import Decimals


class Optimum(NamedTuple):
    gain: Decimals
    bias: Decimals
    policy: Integers
    gaps: Decimals
    unit: Decimals


def solve(mdp: MDP) -> Solution:
    """The optimal gain, the optimal bias, a policy that has both, and the gaps."""
    with precise.enough_digits(mdp):
        rewards, finest = precise.decimals(mdp.rewards), precise.finest_reward(mdp)
        best = _improve(mdp, rewards, _proposal(mdp, rewards), precise.NEGLIGIBLE)
        # Near-ties count as ties, unless rare transitions blow one up into a real difference.
        with contextlib.suppress(PlanningError):
            lenient = _improve(mdp, rewards, best.policy, precise.TIE)
            if (best.gain - lenient.gain <= 10 * precise.TIE * best.unit).all():
                best = lenient._replace(gain=best.gain)
        return Solution(
            precise.rounded(best.gain, finest),
            precise.rounded(best.bias, finest),
            best.policy,
            precise.floats(best.gaps),
        )


def _proposal(mdp: MDP, rewards: Decimals) -> Integers:
    scaled = (rewards - rewards[mdp.available].min()) / precise.reward_width(mdp)
    try:
        return programs.optimal_gain(mdp, precise.floats(scaled))[1]
    except PlanningError:
        return np.asarray(mdp.available.argmax(axis=1))


def _improve(mdp: MDP, rewards: Decimals, policy: Integers, tie: Decimal) -> Optimum:
    transitions, states = precise.transitions(mdp), np.arange(mdp.states)
    seen = set()
    while tuple(policy) not in seen:
        seen.add(tuple(policy))
        chain, reward = Chain(transitions[states, policy]), rewards[states, policy]
        gain, bias = chain.gain(reward), chain.bias(reward)
        unit = precise.reward_unit(mdp, chain.gain(abs(reward)))
        by_gain = _gain_advantage(transitions, gain, tie * unit)
        by_gain[states, policy], by_gain[~mdp.available] = 0, -1
        by_bias = _advantage(transitions, policy, rewards, bias, unit, tie)
        criteria = [by_gain, by_bias]
        if ((by_gain == 0) & (by_bias == 0)).sum() > mdp.states:
            timing, bias_unit = chain.bias(-bias), unit + abs(bias) + chain.gain(abs(bias))
            criteria.append(_advantage(transitions, policy, 0 * rewards, timing, bias_unit, tie))
        better = _switch(policy, criteria)
        if (better == policy).all():
            gaps = abs(by_bias)
            gaps[by_gain < 0] = Decimal("inf")
            return Optimum(gain, bias, policy, gaps, unit)
        policy = better
    raise PlanningError(f"policy iteration should improve, but came back to the policy {policy}")


def _switch(policy: Integers, criteria: list[Decimals]) -> Integers:
    """Switch by the first criterion that finds a better action among those still tied."""
    tied = np.ones(criteria[0].shape, dtype=bool)
    for advantage in criteria:
        gained = np.where(tied, advantage, 0)
        if (gained > 0).any():
            return np.where((gained > 0).any(axis=1), gained.argmax(axis=1), policy)
        tied &= advantage == 0
    return policy


def _gain_advantage(transitions: Decimals, gain: Decimals, tie: Decimals) -> Decimals:
    """Pg − g [S, A]. However rare a move to another gain is, it is no tie."""
    change = gain - gain[:, None, None]
    tie = np.maximum(tie, tie[:, None, None])
    to_other_gain = transitions * (abs(change) > tie)
    advantage = (to_other_gain * change).sum(axis=2)
    return np.where(abs(advantage) > (tie * to_other_gain).sum(axis=2), advantage, 0)


def _advantage(
    transitions: Decimals,
    policy: Integers,
    rewards: Decimals,
    values: Decimals,
    unit: Decimals,
    tie: Decimal,
) -> Decimals:
    """By how much r + Pu [S, A] beats the policy's own, or 0 if that is a tie.

    Rounding the chances matters in proportion to how far the next values are from the state's own,
    or from those that the policy expects next. A huge reward can swell either, so take the less.
    """
    own = np.arange(len(policy)), policy
    expected = transitions @ values
    advantage = rewards + expected - (rewards + expected)[own][:, None]
    from_here, from_next = (
        (transitions * abs(values - centre[:, None, None])).sum(axis=2)
        for centre in (values, expected[own])
    )
    size = np.minimum(from_here, from_next + from_next[own][:, None])
    return np.where(abs(advantage) > tie * (unit[:, None] + size), advantage, 0)
