"""The Shell sort, and the ranking that is built on it, for any size and any successor table."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import z3  # type: ignore[import-untyped]

from optimist_fast.sets import ranking as kernels
from optimist_verification.proofs.any_size.interpreter import Interpreter, Invariant
from optimist_verification.proofs.any_size.paths import Path
from optimist_verification.proofs.any_size.values import (
    Array,
    Term,
    each,
    each_two,
    integers,
    reals,
    within,
)

REACHES_ONE = z3.Function("reaches_one", z3.IntSort(), z3.BoolSort())
"""Whether dividing a gap by 3, again and again, passes through 1."""
STATES, PAIRS, ENTRIES, PAIR = z3.Ints("states pairs entries pair")
SORTS = [(-1, reals), (1, integers)]
"""The directions and the kinds of keys with which `_sort` is called."""


class Sorting:
    """One call of `_sort`. The item now at i came from `origin[i]`, and `goal` is the inverse."""

    def __init__(self, keys: Array, items: Array, first: Term, last: Term, direction: Any) -> None:
        self.keys, self.items, self.first, self.last = keys, items, first, last
        self.direction, self.old = direction, (keys.now, items.now)
        self.origin, self.goal = integers("origin", last), integers("goal", last)
        self.writes = [keys, items, self.origin, self.goal]

    def fits(self) -> Term:
        return z3.And(
            self.first >= 0, self.last <= self.keys.length, self.last <= self.items.length
        )

    def permuted(self, keys: Term, items: Term) -> list[Term]:
        origin, goal, (old_keys, old_items) = self.origin, self.goal, self.old
        ends, i = (self.first, self.last), z3.Int("i")
        same = z3.And(keys[i] == old_keys[i], items[i] == old_items[i])
        return [
            each(*ends, lambda i: z3.And(within(origin[i], *ends), goal[origin[i]] == i)),
            each(*ends, lambda i: z3.And(within(goal[i], *ends), origin[goal[i]] == i)),
            each(*ends, lambda i: keys[i] == old_keys[origin[i]]),
            each(*ends, lambda i: items[i] == old_items[origin[i]]),
            z3.ForAll(i, z3.Or(within(i, *ends), same)),
        ]

    def in_order(self, a: Term, b: Term) -> Term:
        return self.direction * a <= self.direction * b

    def sorted_up_to(self, stop: Term) -> Term:
        return each_two(self.first, stop, lambda i, j: self.in_order(self.keys[i], self.keys[j]))

    def result(self) -> list[Term]:
        return [*self.permuted(self.keys.now, self.items.now), self.sorted_up_to(self.last)]


def sort_is_right(path: Path, direction: int, kind: Callable[[str, Term], Array]) -> None:
    """Keys and items in the range undergo one permutation, which leaves the keys in order."""
    keys, items = kind("keys", z3.Int("key_count")), integers("items", z3.Int("item_count"))
    first, last = z3.Ints("first last")
    sort = Sorting(keys, items, first, last, direction)
    path.assume(sort.fits(), each(first, last, lambda i: sort.origin[i] == i))
    path.assume(each(first, last, lambda i: sort.goal[i] == i))
    run = Interpreter(path, {kernels._sort: _sort_invariants(path, sort)})
    run.run(kernels._sort, keys, items, first, last, direction)
    path.prove("the range is permuted into order", *sort.result())


def _sort_invariants(path: Path, sort: Sorting) -> list[Invariant]:
    """Passes with a gap above 1 need only permute. The last pass is an insertion sort."""
    keys, items, first = sort.keys, sort.items, sort.first

    def reaches_one(v: Any) -> list[Term]:
        return [REACHES_ONE(v.gap) == z3.Or(v.gap == 1, z3.And(v.gap >= 3, REACHES_ONE(v.gap / 3)))]

    def passes(v: Any) -> list[Term]:
        done = z3.If(v.gap > 0, REACHES_ONE(v.gap), sort.sorted_up_to(sort.last))
        return [*sort.permuted(keys.now, items.now), done]

    def insertions(v: Any) -> list[Term]:
        ordered = z3.Implies(v.gap == 1, sort.sorted_up_to(v.at))
        return [*sort.permuted(keys.now, items.now), ordered]

    def shifts(v: Any) -> list[Term]:
        def apart_from_hole(i: Term, j: Term) -> Term:
            return z3.Or(i == v.hole, j == v.hole, sort.in_order(keys[i], keys[j]))

        passed = each(v.hole + 1, v.start + 1, lambda j: sort.in_order(v.key, keys[j]))
        ordered = each_two(first, v.start + 1, apart_from_hole), passed
        filled = z3.Store(keys.now, v.hole, v.key), z3.Store(items.now, v.hole, v.item)
        inside = within(v.hole, first, v.start + 1)
        return [*sort.permuted(*filled), inside, *(z3.Implies(v.gap == 1, x) for x in ordered)]

    def swap(before: Any, after: Any) -> None:
        a, b = before.hole, after.hole
        from_a, from_b = sort.origin[a], sort.origin[b]
        path.write(sort.origin, z3.Store(z3.Store(sort.origin.now, a, from_b), b, from_a))
        path.write(sort.goal, z3.Store(z3.Store(sort.goal.now, from_b, a), from_a, b))

    return [
        Invariant(lambda v: [REACHES_ONE(v.gap)], definitions=reaches_one),
        Invariant(passes, sort.writes, reaches_one),
        Invariant(insertions, sort.writes),
        Invariant(shifts, sort.writes, after_turn=swap),
    ]


class Tables:
    """Any statistics and an earlier ranking. `PAIR` stands for each pair in turn."""

    def __init__(self, path: Path) -> None:
        self.path, self.values = path, reals("values", STATES)
        self.order, self.rank = integers("order", STATES), integers("rank", STATES)
        self.ranked, self.prefix = reals("ranked", STATES + 1), reals("prefix", STATES + 1)
        self.place, self.seen = integers("place", ENTRIES), integers("seen", ENTRIES)
        self.successor = integers("successor", ENTRIES)
        self.starts, self.stops = integers("first", PAIRS + 1), integers("last_seen", PAIRS)
        self.slots, self.old_seen = (self.starts[PAIR], self.stops[PAIR]), self.seen.now
        self.sorts: list[Sorting] = []
        # The proof's own: where each state is in `order`, and each of the pair's entries was.
        self.position, self.was = integers("position", STATES), integers("was", ENTRIES)

    def arguments(self) -> tuple[SimpleNamespace, SimpleNamespace]:
        ranking = SimpleNamespace(order=self.order, rank=self.rank, place=self.place)
        ranking.values, ranking.prefix = self.ranked, self.prefix
        statistics = SimpleNamespace(first=self.starts, last_seen=self.stops, seen=self.seen)
        statistics.successor, statistics.visits = self.successor, integers("visits", PAIRS)
        return ranking, statistics

    def layout(self) -> list[Term]:
        """Pairs have slots of their own, and a pair has seen each successor at most once."""
        starts, stops, (first, last) = self.starts, self.stops, self.slots
        return [
            within(PAIR, 0, PAIRS),
            each(0, PAIRS, lambda p: z3.And(starts[p] >= 0, stops[p] <= ENTRIES)),
            each(0, PAIRS, lambda p: z3.Or(p == PAIR, stops[p] <= first, last <= starts[p])),
            each(0, ENTRIES, lambda entry: within(self.successor[entry], 0, STATES)),
            each_two(first, last, lambda i, j: self.state_at(i) != self.state_at(j)),
            self.entries_exist(),
        ]

    def state_at(self, slot: Term) -> Term:
        return self.successor[self.seen[slot]]

    def entries_exist(self) -> Term:
        return each(0, ENTRIES, lambda slot: within(self.seen[slot], 0, ENTRIES))

    def inverts_order(self, inverse: Array) -> list[Term]:
        order = self.order
        return [
            each(0, STATES, lambda k: z3.And(within(order[k], 0, STATES), inverse[order[k]] == k)),
            each(
                0, STATES, lambda x: z3.And(within(inverse[x], 0, STATES), order[inverse[x]] == x)
            ),
        ]

    def placed(self, first: Term, stop: Term) -> Term:
        return each(first, stop, lambda slot: self.place[slot] == self.rank[self.state_at(slot)])

    def best_first(self) -> list[Term]:
        rising = each_two(*self.slots, lambda i, j: self.place[i] < self.place[j])
        return [self.placed(*self.slots), rising]

    def same_entries(self) -> list[Term]:
        """Each slot has an entry that the pair had. By `best_first` none is repeated."""
        return [
            each(*self.slots, lambda slot: within(self.was[slot], *self.slots)),
            each(*self.slots, lambda slot: self.seen[slot] == self.old_seen[self.was[slot]]),
        ]

    def copied(self, stop: Term) -> Term:
        return each(0, stop, lambda k: self.ranked[k] == self.values[self.order[k]])

    def falling(self, stop: Term) -> Term:
        return each_two(0, stop, lambda i, j: self.ranked[i] >= self.ranked[j])

    def summed(self, stop: Term) -> Term:
        prefix = self.prefix
        step = each_two(
            0, stop + 1, lambda i, j: z3.Or(j > i + 1, prefix[j] == prefix[i] + self.ranked[i])
        )
        return z3.And(prefix[0] == 0, step)

    def sort(self, keys: Array, items: Array, first: Term, last: Term, direction: Term) -> None:
        """What `sort_is_right` proves."""
        path, sort, old = self.path, Sorting(keys, items, first, last, direction), self.position.now
        kind = integers if keys.sort == z3.IntSort() else reals
        covered = (z3.simplify(direction).as_long(), kind) in SORTS and keys is not items
        path.prove("the sort's theorem applies", sort.fits(), z3.BoolVal(covered))
        path.overwrite(keys, items)
        sort.origin.now, sort.goal.now = (path.arbitrary(old.sort()) for _ in range(2))
        path.assume(*sort.result())
        if items is self.order:
            path.overwrite(self.position)
            path.assume(each(0, STATES, lambda x: self.position[x] == sort.goal[old[x]]))
            self.lemma("order is still a permutation", *self.inverts_order(self.position))
        self.sorts.append(sort)

    def lemma(self, statement: str, *goals: Term) -> None:
        self.path.prove(statement, *goals)
        self.path.assume(*goals)


def ranking_is_right(path: Path) -> None:
    """`rank_states` leaves what the maximisers read, if it is told when successors were added."""
    t, afresh = Tables(path), z3.Bool("afresh")
    path.assume(STATES >= 1, *t.layout(), *t.inverts_order(t.position))
    path.assume(t.prefix[0] == 0, t.ranked[STATES] == 0, each(*t.slots, lambda i: t.was[i] == i))
    path.assume(z3.Or(afresh, z3.And(*t.inverts_order(t.rank), *t.best_first())))
    invariants = {
        kernels.rank_states: _rank_invariants(t),
        kernels._reorder: _reorder_invariants(t),
    }
    run = Interpreter(path, invariants, {kernels._sort: t.sort})
    run.run(kernels.rank_states, *t.arguments(), t.values, afresh)
    path.prove("order lists each state once, and rank inverts it", *t.inverts_order(t.rank))
    path.prove("values fall with rank", t.copied(STATES), t.falling(STATES), t.ranked[STATES] == 0)
    path.prove("the prefix sums are stored", t.summed(STATES))
    path.prove("successors are listed best first", *t.best_first(), *t.same_entries())


def _rank_invariants(t: Tables) -> list[Invariant]:
    def copying(v: Any) -> list[Term]:
        least = each(0, v.at, lambda k: v.previous <= t.ranked[k])
        ordered = z3.Implies(v.in_order, z3.And(t.falling(v.at), least))
        return [t.copied(v.at), ordered, t.ranked[STATES] == 0]

    return [
        Invariant(copying, [t.ranked]),
        Invariant(lambda v: [t.summed(v.at), v.total == t.prefix[v.at]], [t.prefix]),
    ]


def _reorder_invariants(t: Tables) -> list[Invariant]:
    def inverting(v: Any) -> list[Term]:
        return [each(0, STATES, lambda x: z3.Or(t.position[x] >= v.at, t.rank[x] == t.position[x]))]

    def progress(pair: Term) -> list[Term]:
        untouched = each(*t.slots, lambda i: z3.And(t.seen[i] == t.old_seen[i], t.was[i] == i))
        done = (z3.Implies(pair > PAIR, part) for part in (*t.best_first(), *t.same_entries()))
        return [z3.Implies(pair <= PAIR, untouched), *done]

    def placing(v: Any) -> list[Term]:
        greatest = each(v.first, v.at, lambda slot: t.place[slot] <= v.previous)
        rising = each_two(v.first, v.at, lambda i, j: t.place[i] < t.place[j])
        ordered = z3.Implies(v.in_order, z3.And(greatest, rising))
        return [t.placed(v.first, v.at), ordered, *progress(v.pair)]

    def follow_entries(before: Any, after: Any) -> None:
        if t.sorts and t.sorts[-1].items is t.seen:
            t.path.write(t.was, z3.If(after.pair == PAIR, t.sorts[-1].origin.now, t.was.now))

    return [
        Invariant(inverting, [t.rank]),
        Invariant(
            lambda v: [t.entries_exist(), *progress(v.at)],
            [t.place, t.seen, t.was],
            after_turn=follow_entries,
        ),
        Invariant(placing, [t.place]),
    ]
