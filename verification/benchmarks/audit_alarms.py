"""Count false alarms on learners that share no code with the twins.

Usage: python -m verification.benchmarks.audit_alarms [TRACES_PER_FORM [FIRST_SEED [WORD]]]
Only forms whose name holds WORD are run. An accused trace is saved in the current folder.
"""

import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tabulate import tabulate
from tests.verification.audit import paper_subjects as papers

from optimist import PlanningError, audit


class Run(NamedTuple):
    rows: Any
    states: int
    actions: int
    delta: float
    choices: object


def model(rng: np.random.Generator) -> tuple[Any, Any]:
    """A dense, sparse or river-like model. Low rewards let the radii decide early."""
    states, actions, kind = int(rng.integers(2, 8)), int(rng.integers(2, 4)), rng.integers(3)
    laws = rng.dirichlet(np.full(states, 1.0 if kind == 0 else 0.15), (states, actions))
    means = rng.random((states, actions)) * rng.choice([0.4, 1])
    here = np.eye(states)
    if kind == 1:
        laws[:, 0] = 0.8 * laws[:, 0] + 0.2 * np.roll(here, 1, axis=1)
    if kind == 2:
        back, on = here[[0, *range(states - 1)]], here[[*range(1, states), -1]]
        laws = np.stack([back, 0.05 * back + 0.55 * here + 0.4 * on], axis=1)
        means = np.zeros((states, 2))
        means[0, 0], means[-1, 1] = 0.05, 0.95
    return laws, means


def episodic(sets: int, cuts: bool, episodes: int, rng: np.random.Generator) -> Run:
    ties, warm, single = int(rng.integers(4)), rng.random() < 0.5, rng.random() < 0.5
    damping = 0.9 if sets == papers.BERNSTEIN else rng.choice([1, 0.9])
    tighter, delta = rng.choice([1, 0.01]), rng.choice([0.01, 0.05, 0.1])
    numbers = float(damping), float(tighter), single, float(delta)
    choices = papers.Choices(sets, cuts, episodes, ties, warm, *numbers)
    (laws, means), steps = model(rng), int(rng.choice([3000, 10_000, 30_000]))
    rows = papers.episodic(choices, laws, means, rng.random() < 0.5, steps, rng.integers(2**31))
    states, actions = means.shape
    return Run(rows if rng.random() < 0.5 else rows[:, :3], states, actions, delta, choices)


def bandit(rule: int, c: float, lag: int, rng: np.random.Generator) -> Run:
    means, ties = rng.random(rng.integers(2, 9)), int(rng.integers(3))
    rows = papers.bandit(rule, c, lag, ties, means, 3000, rng.integers(2**31))
    return Run(rows[:, :3], 1, len(means), 0.05, f"ties={ties}")


def forms() -> dict[tuple[str, str], Callable[[np.random.Generator], Run]]:
    """By the name that the auditor is given, and the published form that it is not told."""
    ends = {"next pair": papers.NEXT_PAIR, "any pair": papers.ANY_PAIR}
    l1 = {"": papers.JAKSCH, ":radii=tutorial": papers.TUTORIAL, ":radii=laplace": papers.LAPLACE}
    found: dict[tuple[str, str], Callable[[np.random.Generator], Run]] = {}
    for end, rule in ends.items():
        for radii, sets in l1.items():
            found[f"ucrl2{radii}", f"cut, {end}"] = partial(episodic, sets, True, rule)
            found[f"ucrl2{radii}", f"uncut, {end}"] = partial(episodic, sets, False, rule)
        found["kl-ucrl", end] = partial(episodic, papers.KL, True, rule)
        found["ucrl3", f"printed, {end}"] = partial(episodic, papers.UCRL3_NOSS, True, rule)
        found["ucrl3:planner=evi", f"printed, {end}"] = partial(episodic, papers.UCRL3, True, rule)
    for end, rule in {"next pair": papers.NEXT_PAIR, "printed loop": papers.ONE_MORE_PLAY}.items():
        found["ucrl2b", end] = partial(episodic, papers.BERNSTEIN, True, rule)
    for lag, clock in enumerate(("log t", "log(t − 1)")):
        found["ucb1", clock] = partial(bandit, papers.UCB1, 0.0, lag)
        found["kl-ucb", clock] = partial(bandit, papers.KL_UCB, 3.0, lag)
        found["kl-ucb:c=0", clock] = partial(bandit, papers.KL_UCB, 0.0, lag)
    return dict(sorted(found.items()))


def verdict(algorithm: str, play: Callable[[np.random.Generator], Run], seed: int) -> str:
    try:
        run = play(np.random.default_rng(seed))
    except ArithmeticError:
        return "no trace"
    columns = dict(zip(("state", "action", "reward", "episode"), run.rows.T, strict=False))
    table = pd.DataFrame(columns).astype({name: int for name in columns if name != "reward"})
    try:
        report = audit.trace(table, algorithm, run.states, run.actions, delta=run.delta)
        outcome, text = str(report.verdict), str(report)
    except PlanningError as error:
        outcome, text = "audit failed", repr(error)
    if outcome in ("faulty", "audit failed"):
        table.to_csv(path := f"alarm-{seed}.csv", index=False)
        sizes = f"--states {run.states} --actions {run.actions} --delta {run.delta}"
        print(f"optimist audit {path} --algorithm {algorithm} {sizes}", file=sys.stderr)
        print(run.choices, text, sep="\n", file=sys.stderr)
    return outcome


def main(traces: str = "40", first_seed: str = "0", word: str = "") -> None:
    kinds, rows = ("consistent", "inconclusive", "faulty", "audit failed", "no trace"), []
    for number, ((algorithm, form), play) in enumerate(forms().items()):
        if word in f"{algorithm} {form}":
            seeds = (100 * (int(first_seed) + i) + number for i in range(int(traces)))
            tally = Counter(verdict(algorithm, play, seed) for seed in seeds)
            rows.append([algorithm, form, *(tally[kind] for kind in kinds)])
            print(*rows[-1], sep="; ", file=sys.stderr)
    totals = ["all", "", *np.array([row[2:] for row in rows]).sum(axis=0)]
    print(tabulate([*rows, totals], ["named", "form", *kinds], "github"))


if __name__ == "__main__":
    main(*sys.argv[1:])
