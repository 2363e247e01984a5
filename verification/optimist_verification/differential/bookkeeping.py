"""Laws that every run obeys, whatever its learner. Each check raises Refuted on a breach.

They are computed from the model and the manual alone, and are quick enough for millions of steps.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np

from optimist_core.arrays import Integers
from optimist_core.job import Job, Record
from optimist_core.mdp import MDP
from optimist_fast.arrays import Indices
from optimist_verification import manual
from optimist_verification.claim import require, require_close
from optimist_verification.learners import evidence_for


def require_balance(mdp: MDP, counts: Integers, steps: int) -> None:
    """Each state is left as often as it is entered, but for the start and the last state."""
    require(counts.sum() == steps, f"{counts.sum():,} outcomes were counted in {steps:,} steps")
    surplus = (np.arange(mdp.states) == mdp.start).astype(np.int64)
    np.add.at(surplus, mdp.outcomes.next_state, counts)
    np.subtract.at(surplus, mdp.outcomes.pair // mdp.actions, counts)
    require(surplus.min() >= 0, f"by state, entries less exits are {surplus.tolist()}")


def require_record(job: Job, counts: Integers, record: Record) -> None:
    """The record's last figures are those of the counts of the outcomes."""
    outcomes = job.mdp.outcomes
    visits = np.bincount(outcomes.pair, counts, job.gaps.size)
    require_close("visits", record.visits.ravel(), visits)
    require_close("reward", record.reward[-1], counts @ outcomes.reward, relative=1e-13)
    require_close("regret", record.pseudo_regret[-1], visits @ job.gaps.ravel(), relative=1e-13)


def require_stated_draws(job: Job, index: int, trace: Indices) -> None:
    """Every step starts where the last ended, and has the outcome that its byte of the model's
    stream names. All probabilities must be multiples of 1/256, so that one byte decides."""
    mdp, outcomes = job.mdp, job.mdp.outcomes
    origin = (outcomes.pair // mdp.actions).astype(np.uint8)[trace]
    arrival = np.append(np.uint8(mdp.start), outcomes.next_state.astype(np.uint8)[trace[:-1]])
    _require_none(origin != arrival, "starts in another state than the run was in")
    draws = manual.model_stream(job.seed, index).random(len(trace) // manual.BYTES_PER_DRAW + 1)
    words = (draws * 256**manual.BYTES_PER_DRAW).astype("<u8").view(np.uint8).reshape(-1, 8)
    byte = words[:, : manual.BYTES_PER_DRAW].ravel()[: len(trace)]
    widths = (256 * outcomes.probability).astype(np.int64)
    first = (np.cumsum(widths) - widths) % 256
    first, last = first.astype(np.uint8), (first + widths - 1).astype(np.uint8)
    outside = (byte < first[trace]) | (byte > last[trace])
    _require_none(outside, "has another outcome than the model's stream gives")


def _require_none(faulty: np.ndarray, fault: str) -> None:
    require(not faulty.any(), f"step {faulty.argmax() + 1:,} {fault}")


def require_stated_episodes(job: Job, trace: Indices | Integers, starts: Sequence[int]) -> None:
    """No episode overspends a budget, and each ends in a state with a budget that is used up;
    or likewise for the sum and for dynamic episodes. `starts` are counted from 1. Pairs of one
    colour count together."""
    evidence = evidence_for(job.algorithm)
    mdp, colours = job.mdp, job.task.colouring_or_trivial.colours
    account = np.unique(colours, return_inverse=True)[1].reshape(colours.shape)
    spender, before = account.ravel()[mdp.outcomes.pair], np.zeros(account.size, np.int64)
    previous = 1
    for start, end in pairwise([*starts, len(trace) + 1]):
        counts = np.bincount(trace[start - 1 : end - 1], minlength=len(spender))
        plays = np.bincount(spender, counts, account.size).astype(np.int64)
        episode = f"{job.algorithm}: the episode that starts at step {start:,}"
        if evidence.option("episodes") == "sum":
            growth = Fraction(evidence.option("growth"))
            weights = [1 / max(Fraction(1), growth * int(n)) for n in before]
            total = sum(Fraction(w) * n for w, n in zip(weights, plays.tolist(), strict=True))
            last = Fraction(weights[spender[trace[end - 2]]])
            require(total - last < 1, f"{episode} goes on after its sum has reached 1")
            reached = total * (1 + Fraction(1, 2**49)) + Fraction(end - start, 2**62) >= 1
            require(reached or end > len(trace), f"{episode} ends with a sum of {float(total)}")
        elif job.algorithm.dynamic_episodes:
            allowed, length = evidence.option("growth") * before, end - start
            until_last = plays - (np.arange(len(plays)) == spender[trace[end - 2]])
            require((until_last <= allowed).all(), f"{episode} goes on after a count has doubled")
            require(length <= previous + 1, f"{episode} has {length} steps after {previous}")
            is_over = length > previous or (plays > allowed).any() or end > len(trace)
            require(is_over, f"{episode} ends early")
        else:
            left = evidence.budget(before, start) - plays
            at = left.argmin()
            require(left[at] >= 0, f"{episode} adds {plays[at]} to a count of {before[at]}")
            if end <= len(trace):
                state = mdp.outcomes.pair[trace[end - 1]] // mdp.actions
                require((left[account[state]] == 0).any(), f"{episode} ends with budget to spare")
        before, previous = before + plays, end - start
