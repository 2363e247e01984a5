"""How often does the audit of a faulty trace rank the planted cause first, and how fast is it?

Usage: python -m verification.benchmarks.audit_causes [TRACES [FIRST_SEED [MODEL,MODEL...]]]
       python -m verification.benchmarks.audit_causes speed

A cause is right if `fits[0]` names the planted departures and no other, with each factor within
15% of the planted one. Published forms are ignored.
"""

import sys
import time
from collections import Counter, defaultdict
from typing import Any

import numpy as np
from tabulate import tabulate
from tests.verification.audit.faulty_subjects import COLUMNS, Subject, is_right, model, play

from optimist import audit

STEPS = 10**5
ALGORITHMS = ("ucrl2", "ucrl2:radii=laplace", "ucrl2b")
SINGLES = ("no factor S", "whole radius", "reward factor", "transition factor", "shrunken radii")
CHOICES = ("delta", "precision", "late ends", "stale estimates")
OUTCOMES = ("right", "wrong", "no fit", "not faulty")


def planted(fault: str, states: int, rng: np.random.Generator) -> dict[str, Any]:
    factor = float(np.exp(rng.choice([-1, 1]) * rng.uniform(0.3, 1.3)))
    shrunken = float(np.exp(-rng.uniform(0.3, 2)))
    faults: dict[str, dict[str, Any]] = {
        "no factor S": {"moves": states**-0.5},
        "whole radius": {"moves": 2},
        "reward factor": {"rewards": factor},
        "transition factor": {"moves": factor},
        "shrunken radii": {"rewards": shrunken, "moves": shrunken},
        "delta": {"shrinking_delta": True},
        "precision": {"precision": float(rng.choice([0.01, 0.05, 0.1]))},
        "late ends": {"late": True},
        "stale estimates": {"stale": True},
    }
    return faults[fault]


def outcome(seed: int, kinds: list[str]) -> tuple[str, str]:
    """Two seeds in three plant one departure, and the third plants two."""
    rng = np.random.default_rng(seed)
    laws, means = model(rng.choice(kinds), rng)
    faults = [str(rng.choice(SINGLES + CHOICES))]
    if seed % 3 == 2:
        second = "reward factor" if rng.random() < 0.2 else str(rng.choice(CHOICES))
        faults = [str(rng.choice([one for one in SINGLES if one != second])), second]
    l1_only = {"no factor S", "whole radius", "late ends"} & {*faults}
    algorithm = str(rng.choice(ALGORITHMS[:2] if l1_only else ALGORITHMS))
    options = {k: v for fault in faults for k, v in planted(fault, len(means), rng).items()}
    options["damping"] = (1, 0.9)[seed % 2]
    subject = Subject(algorithm, algorithm == "ucrl2b" or rng.random() < 0.5, **options)
    rows = play(subject, laws, means, STEPS, rng)[: rng.choice([3, 4])]
    report = audit.trace(dict(zip(COLUMNS, rows, strict=False)), algorithm, *means.shape)
    result = "no fit" if report.findings else "not faulty"
    if report.fits:
        result = "right" if is_right(subject, report.fits[0]) else "wrong"
    if result in ("wrong", "no fit"):
        print(seed, algorithm, options, report.fits[:2] or report.cause, file=sys.stderr)
    return faults[0] if len(faults) == 1 else "a pair", result


def accuracy(traces: str = "90", first_seed: str = "1000", kinds: str = "") -> None:
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    for seed in range(int(first_seed), int(first_seed) + int(traces)):
        fault, result = outcome(seed, (kinds or "dense,sparse,queue,river").split(","))
        tally[fault][result] += 1
    rows = [*sorted(tally.items()), ("all", sum(tally.values(), Counter()))]
    table = [[fault, *(counts[kind] for kind in OUTCOMES)] for fault, counts in rows]
    print(tabulate(table, ["planted", *OUTCOMES], "github"))


def speed() -> None:
    """A million steps on 25 states and 4 actions, without an episode column."""
    rng, laplace = np.random.default_rng(0), ALGORITHMS[1]
    laws, means = rng.dirichlet(np.full(25, 0.2), (25, 4)), rng.random((25, 4))
    subjects = {
        "none": Subject(laplace),
        "none, uncut rewards": Subject(laplace, False),
        "no factor S": Subject(laplace, moves=0.2),
        "two factors": Subject(laplace, False, 0.6, 0.3),
        "stale estimates, shrunken radii": Subject("ucrl2b", True, 0.3, 0.3, stale=True),
        "the last 1,000 actions changed": Subject(laplace),
    }
    for name, subject in subjects.items():
        columns = dict(zip(COLUMNS[:3], play(subject, laws, means, 10**6, rng), strict=False))
        if "changed" in name:
            columns["action"][-1000:] = means[columns["state"][-1000:].astype(int)].argmin(axis=1)
        seconds = []
        for explain in (False, False, True):  # the first call loads the compiled code
            began = time.process_time()
            report = audit.trace(columns, subject.algorithm, 25, 4, explain=explain)
            seconds.append(time.process_time() - began)
        print(f"{name}: {report.verdict} in {seconds[1]:.1f} s, explained in {seconds[2]:.1f} s")
        print("   ", report.cause or report.form, flush=True)


if __name__ == "__main__":
    speed() if sys.argv[1:] == ["speed"] else accuracy(*sys.argv[1:])
