"""Extended value iteration's sweep and stopping test, for any number of states and actions.

If `iterate` says that it stopped, then for its final u, any states s and x, and any action a,

    score(x, a) − u(x)  <  score(s, policy(s)) − u(s) + precision,

where a score is the optimistic reward plus the inner maximum for that u. After `SLOW_AFTER` sweeps,
the tie tolerance plus RESOLUTION·max u may stand in place of the precision.
"""

from types import SimpleNamespace
from typing import Any

import z3  # type: ignore[import-untyped]

from optimist_fast import compiling
from optimist_fast.planners import acceleration, evi
from optimist_fast.sets.plausible import inner_maximum
from optimist_fast.sets.ranking import rank_states
from optimist_verification.claim import require
from optimist_verification.proofs.any_size.interpreter import Interpreter, Invariant
from optimist_verification.proofs.any_size.paths import Path
from optimist_verification.proofs.any_size.values import (
    TIMES,
    Array,
    Term,
    each,
    integers,
    reals,
    term,
    within,
)

STATES, ACTIONS, STATE, OTHER, RIVAL = z3.Ints("states actions state other rival")
"""`STATE` is s above, `OTHER` is x, and `RIVAL` is the pair (x, a)."""
PAIRS = TIMES(STATES, ACTIONS)
SLOW_AFTER, RESOLUTION = 10_000, 2.0**-46
"""Stated again here, as the theorem must not take them from the kernel."""


def first_pair(state: Term) -> Term:
    return TIMES(state, ACTIONS)


def _rows_fit(state: Term, first: Term, pairs: Term) -> Term:
    return z3.Implies(within(state, 0, STATES), z3.And(first >= 0, first + ACTIONS <= pairs))


def rows_fit(path: Path) -> None:
    """All that `stopping_test_is_met` assumes of multiplication."""
    path.assume(ACTIONS >= 1)
    path.prove("a state's pairs exist", _rows_fit(STATE, STATE * ACTIONS, STATES * ACTIONS))


class Sweep:
    def __init__(self, path: Path) -> None:
        self.path, self.rewards = path, reals("rewards", PAIRS, infinities=True)
        self.values, self.gains = reals("values", STATES), reals("gains", STATES)
        self.scores, self.policy = reals("scores", PAIRS, True), integers("policy", STATES)
        self.tally = integers("tally", term(3))
        # The proof's own: the values last ranked, the inner maxima for them, whether any values
        # were ranked, and a best pair of each state.
        self.ranked, self.maxima = reals("ranked", STATES), reals("maxima", PAIRS)
        self.was_ranked = Array("was_ranked", term(1), z3.BoolSort())
        self.best = integers("best", STATES)

    def plan(self) -> SimpleNamespace:
        rules = SimpleNamespace(damping=z3.Real("damping"), damp_after=z3.Int("damp_after"))
        plan = SimpleNamespace(
            values=self.values, gains=self.gains, scores=self.scores, rules=rules
        )
        plan.policy, plan.tally, plan.ranking = self.policy, self.tally, None
        plan.tie_tolerance, plan.abandon = z3.Real("tie"), Array("abandon", term(1), z3.BoolSort())
        plan.acceleration = SimpleNamespace(laws=reals("laws", z3.Int("law_count")))
        return plan

    def rank(self, ranking: None, statistics: Any, values: Array, afresh: Term) -> None:
        self.path.prove("the first ranking is made afresh", z3.Or(afresh, self.was_ranked[0]))
        self.path.overwrite(self.was_ranked, self.maxima)
        self.path.write(self.ranked, values.now)
        self.path.assume(self.was_ranked[0])

    def scored(self, pair: Term) -> Term:
        score, reward = self.scores[pair], self.rewards[pair]
        finite = score.finite == reward.finite + self.maxima[pair]
        return z3.And(score.infinity == reward.infinity, finite)

    def is_best(self, state: Term) -> Term:
        first, best = first_pair(state), self.best[state]
        pair = z3.Int("pair")
        beaten = z3.Implies(
            within(pair, first, first + ACTIONS), self.scores[pair] <= self.scores[best]
        )
        available = z3.And(within(best, first, first + ACTIONS), self.scores[best].infinity == 0)
        return z3.And(available, z3.ForAll(pair, beaten))

    def top(self, state: Term) -> Term:
        return self.scores[self.best[state]].finite

    def greedy(self, state: Term, action: Term, tolerance: Term) -> Term:
        score = self.scores[first_pair(state) + action]
        close = score.finite >= self.top(state) - tolerance
        return z3.And(within(action, 0, ACTIONS), score.infinity == 0, close)


def stopping_test_is_met(path: Path) -> None:
    owners = {owner for _, owner in compiling._bodies}
    require(evi.Evi not in owners, "the proof reads the default body of each generic kernel")
    sweep, precision = Sweep(path), z3.Real("precision")
    plan, models = sweep.plan(), SimpleNamespace(optimistic_rewards=sweep.rewards, transitions=None)
    statistics = SimpleNamespace(visits=integers("visits", PAIRS))
    path.assume(precision > 0, plan.tie_tolerance >= 0, *_model(sweep.rewards))

    def score_pairs(*arguments: Any) -> None:
        run.run(evi.score_pairs, *arguments)
        # Each state has an available action, and so a best one.
        path.overwrite(sweep.best)
        path.assume(each(0, STATES, sweep.is_best))

    contracts = {
        rank_states: sweep.rank,
        inner_maximum: lambda *arguments: sweep.maxima[arguments[-1]],
        evi.score_pairs: score_pairs,
        acceleration.accelerate: lambda *_: path.overwrite(sweep.values, sweep.gains, sweep.scores),
    }
    run = Interpreter(path, _invariants(sweep), contracts)
    stopped = run.run(evi.iterate, None, models, statistics, plan, precision, z3.Int("max_sweeps"))
    if not path.branch(stopped):
        return
    u, chosen = sweep.values, first_pair(STATE) + sweep.policy[STATE]
    path.prove(
        "the scores are for the final u", u.now == sweep.ranked.now, each(0, PAIRS, sweep.scored)
    )
    available = within(sweep.policy[STATE], 0, ACTIONS), sweep.rewards[chosen].infinity == 0
    path.prove("the policy's action is available", *available)
    lead = (sweep.scores[RIVAL].finite - u[OTHER]) - (sweep.scores[chosen].finite - u[STATE])
    path.assume(each(0, STATES, lambda x: u[x] <= z3.Real("greatest")), z3.Real("greatest") >= 0)
    rounding = term(RESOLUTION) * z3.Real("greatest") + plan.tie_tolerance
    slow = z3.And(sweep.tally[evi.SWEEPS] > SLOW_AFTER, lead < rounding)
    path.prove("no action gains the precision more than the policy", z3.Or(lead < precision, slow))


def _model(rewards: Array) -> list[Term]:
    """An unavailable pair has the reward −∞."""
    state = z3.Int("s")
    return [
        z3.And(ACTIONS >= 1, within(STATE, 0, STATES), within(OTHER, 0, STATES)),
        z3.ForAll(state, _rows_fit(state, first_pair(state), PAIRS)),
        each(0, PAIRS, lambda pair: within(rewards[pair].infinity, -1, 1)),
        within(RIVAL, first_pair(OTHER), first_pair(OTHER) + ACTIONS),
        rewards[RIVAL].infinity == 0,
    ]


def _invariants(s: Sweep) -> dict[Any, list[Invariant]]:
    def best_so_far(v: Any) -> list[Term]:
        state = v.first.arg(0)
        reached = z3.Implies(s.best[state] < v.at, v.best == s.top(state))
        return [v.best <= s.top(state), reached]

    def spanned(v: Any) -> list[Term]:
        def between(x: Term) -> Term:
            gain = s.top(x) - s.values[x]
            return z3.Implies(x < v.at, z3.And(v.least <= gain, v.greatest >= gain))

        untouched = each(v.at, STATES, lambda x: s.gains[x] == s.top(x))
        return [untouched, between(STATE), between(OTHER)]

    def choosing(v: Any) -> list[Term]:
        none_yet = z3.And(v.fewest.infinity == 1, v.first + v.at <= s.best[v.state])
        return [z3.Or(none_yet, s.greedy(v.state, v.chosen, v.tolerance))]

    def chosen(v: Any) -> list[Term]:
        return [z3.Implies(v.at > STATE, s.greedy(STATE, s.policy[STATE], v.tolerance))]

    def attained(v: Any) -> list[Term]:
        x = z3.Int("x")
        some = z3.Exists(x, z3.And(within(x, 0, STATES), s.values[x] == v.greatest))
        return [z3.Or(v.greatest == 0, some)]

    every = [s.values, s.gains, s.scores, s.ranked, s.maxima, s.was_ranked, s.best]
    return {
        evi.iterate: [
            Invariant(writes=[s.values]),
            Invariant(lambda v: [z3.Or(v.at == 0, s.was_ranked[0])], every),
            Invariant(chosen, [s.policy]),
        ],
        evi.score_pairs: [Invariant(lambda v: [each(0, v.at, s.scored)], [s.scores])],
        evi.best_score: [Invariant(best_so_far)],
        evi._span_of_gains: [
            Invariant(lambda v: [each(0, v.at, lambda x: s.gains[x] == s.top(x))], [s.gains]),
            Invariant(spanned, [s.gains]),
        ],
        evi._rounding: [Invariant(attained)],
        evi.choose_action: [Invariant(choosing)],
        evi._move_values: [
            Invariant(
                lambda v: [z3.Or(v.least.infinity == 0, z3.And(v.at == 0, v.least.infinity == 1))],
                [s.values],
            ),
            Invariant(writes=[s.values]),
        ],
    }
