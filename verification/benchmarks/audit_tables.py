"""The long tables of docs/audit.md.

Run from the repository's root: python -m verification.benchmarks.audit_tables TABLE
"""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tabulate import tabulate
from tests.verification.audit.faults import FAULTS, live_audit, trace_audit, write_run

import optimist
from optimist import audit
from optimist_core.algorithms.base import Optimistic
from optimist_verification.audit.findings import SCALES
from optimist_verification.subjects import variants_of

Table = Iterator[tuple[object, ...]]

MARKS = {"faulty": "caught", "consistent": "missed", "inconclusive": "undecided"}
RIVERS = {name: optimist.riverswim(variant=name) for name in ("osband", "bourel")}
GARNETS = [optimist.garnet(5, 2, 3, seed, "bernoulli") for seed in range(10)]
WRITTEN_TWICE = [v for v in variants_of(Optimistic) if not (v.plans_by_scopt or v.pools_samples)]


def faults() -> Table:
    yield "fault", "part", "live", "live, exposed", "trace"
    for fault in FAULTS.values():
        reports = [fault.part() if fault.part else None, None, None, None]
        if fault.algorithm:
            reports[1:] = (
                live_audit(fault.algorithm, states=5, **fault.options),
                live_audit(fault.algorithm, exposed=True, states=5, **fault.options),
                trace_audit(fault.algorithm, RIVERS["osband"], 10**5, **fault.options),
            )
        yield fault.what, *(MARKS[report.verdict] if report else "-" for report in reports)


def detection() -> Table:
    yield "algorithm", "model", *(f"× {scale:g}" for scale in SCALES)
    groups = {f"RiverSwim, {name}": [river] * 10 for name, river in RIVERS.items()}
    for algorithm in ("ucrl2", "ucrl3"):
        for name, models in {**groups, "ten Garnets": GARNETS}.items():
            yield algorithm, name, *(_rate(algorithm, models, scale) for scale in SCALES)
        live = (live_audit(algorithm, scale=scale) for scale in SCALES)
        yield algorithm, "live audit", *(MARKS[report.verdict] for report in live)


def _rate(algorithm: str, models: list[optimist.MDP], scale: float) -> str:
    verdicts = Counter(
        trace_audit(algorithm, mdp, 10**5, seed, scale=scale).verdict
        for seed, mdp in enumerate(models)
    )
    undecided = f" ({verdicts['inconclusive']} undecided)" * bool(verdicts["inconclusive"])
    return f"{verdicts['faulty']}/{len(models)}{undecided}"


def speed() -> Table:
    yield "algorithm", "model", "verdict", "CPU seconds, with reading the file"
    for algorithm in WRITTEN_TWICE:
        for name in ("riverswim:states=25", "garnet:states=25,actions=4"):
            with tempfile.TemporaryDirectory() as folder:
                mdp, path = optimist.make(name), Path(folder, "trace.csv")
                write_run(path, algorithm, mdp, 10**6, episodes=False)
                began = time.process_time()
                report = audit.trace(path, algorithm, mdp.states, mdp.actions)
                yield algorithm, name, report.verdict, f"{time.process_time() - began:.1f}"


if __name__ == "__main__":
    tables = {table.__name__: table for table in (faults, detection, speed)}
    if sys.argv[1:] not in [[name] for name in tables]:
        sys.exit(f"name one table: {', '.join(tables)}")
    rows = []
    for row in tables[sys.argv[1]]():
        print(*row, sep="; ", file=sys.stderr)
        rows.append(row)
    print(tabulate(rows, "firstrow", "github"))
