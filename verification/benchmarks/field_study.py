"""Audit traces of public implementations, for docs/field-study.md.

Usage: python -m verification.benchmarks.field_study CLONES TRACES [SUBJECT ...]
CLONES holds a clone of each repository. Traces are recorded into TRACES, unless they are there.
"""

import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from verification.benchmarks import field_adapters as adapters

import optimist
from optimist import audit

STEPS = 50_000
MODELS = [
    optimist.riverswim(3),
    optimist.riverswim(6),
    *(optimist.garnet(3, 2, 2, seed, "bernoulli") for seed in (0, 1)),
    *(optimist.garnet(5, 2, 3, seed, "bernoulli") for seed in (2, 3)),
]
BANDITS = [optimist.garnet(1, arms, 1, arms, "bernoulli") for arms in range(2, 8)]


class Subject(NamedTuple):
    imports_from: str
    loop: Callable[[audit.Recorder], object]
    algorithm: str


BOUREL, POLICIES = "UCRL_implementation/experiments", "SMPyBandits/SMPyBandits/Policies"
LAPLACE = "ucrl2:radii=laplace"
SUBJECTS = {
    "bourel": Subject(BOUREL, partial(adapters.bourel, "UCRL2"), "ucrl2"),
    "bourel-l": Subject(BOUREL, partial(adapters.bourel, "UCRL2_L"), LAPLACE),
    "bourel-boost": Subject(BOUREL, partial(adapters.bourel, "UCRL2_L_boost"), LAPLACE),
    "dai": Subject("ucrl", adapters.dai, "ucrl2"),
    "bachelor": Subject("Bachelor_code/non_numba_code", adapters.bachelor, LAPLACE),
    "colosseum": Subject("Colosseum", adapters.colosseum, "ucrl2"),
    "fruit": Subject("UCRL", adapters.fruit, "ucrl2"),
    "smpy-ucb": Subject(POLICIES, partial(adapters.smpybandits, "UCB"), "ucb1"),
    "smpy-klucb": Subject(POLICIES, partial(adapters.smpybandits, "klUCB"), "kl-ucb:c=0"),
}


def reports(name: str, clones: Path, traces: Path) -> list[audit.Report]:
    subject, found = SUBJECTS[name], []
    sys.path.append(str(clones / subject.imports_from))
    is_bandit = subject.imports_from == POLICIES
    for seed, model in enumerate(BANDITS if is_bandit else MODELS):
        path = traces / f"{name}-{seed}.csv"
        if not path.exists():
            np.random.seed(seed)  # noqa: NPY002  (the subjects break ties with this generator)
            steps = audit.record(
                subject.loop, model, STEPS // 10 if is_bandit else STEPS, seed=seed
            )
            pd.DataFrame(steps).to_csv(path, index=False)
        found.append(audit.trace(path, subject.algorithm, model.states, model.actions))
        print(f"{path.name}: {found[-1]}", file=sys.stderr)
    return found


def main(clones: str, traces: str, *names: str) -> None:
    Path(traces).mkdir(parents=True, exist_ok=True)
    for name in names or SUBJECTS:
        verdicts = Counter(report.verdict for report in reports(name, Path(clones), Path(traces)))
        print(name, dict(verdicts), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
