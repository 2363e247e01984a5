"""The table of results, and the survivors that are known to be harmless."""

import tomllib
from collections import Counter, defaultdict
from pathlib import Path

from tabulate import tabulate

from .mutants import PERCENT
from .trial import CRASHED, ENDLESS, REFUTED, SURVIVED

KILLS = [REFUTED, CRASHED, ENDLESS]
EXCUSES = ["equivalent", "slower", "rounding"]
UNEXPLAINED = "unexplained"


def excuses():
    """The class of each listed mutant, by its name."""
    return {
        f"{place}: {change}": kind
        for path in Path(__file__).with_name("survivors").glob("*.toml")
        for place, entries in tomllib.loads(path.read_text(encoding="utf-8")).items()
        for entry in entries
        for kind in EXCUSES
        if kind in entry
        for change in entry["mutants"]
    }


def report(parts, verdicts):
    """Print the results. Returns whether every mutant was killed or is listed, and none both."""
    listed, rows, complaints = excuses(), defaultdict(Counter), []
    for mutant, verdict in verdicts.items():
        result = verdict.outcome
        if result == SURVIVED:
            result = listed.get(mutant.name, UNEXPLAINED)
        if result == UNEXPLAINED:
            complaints.append(f"survived {len(verdict.passed)} judges: {mutant.name}")
        elif result in (REFUTED, CRASHED) and mutant.name in listed:
            complaints.append(f"listed, but {result} by {verdict.killer}: {mutant.name}")
        row = f"{mutant.file.partition('/')[0]}: {parts[mutant.file]}"
        for name in ["constants changed by 1%"] if mutant.kind == PERCENT else [row, "all"]:
            rows[name][result] += 1
    headers = ["code", "mutants", *KILLS, *EXCUSES, UNEXPLAINED, "killed"]
    order = sorted(rows, key=lambda name: (":" not in name, name))
    print(*complaints, sep="\n")
    print(tabulate([_row(name, rows[name]) for name in order], headers, "github"))
    return not complaints


def _row(name, counts):
    total, killed = counts.total(), sum(counts[kill] for kill in KILLS)
    results = (counts[result] for result in [*KILLS, *EXCUSES, UNEXPLAINED])
    return [name, total, *results, f"{killed / total:.1%}"]
