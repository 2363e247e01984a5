"""The survivors, and the share of the mutants that were killed."""

from collections import Counter, defaultdict
from pathlib import PurePosixPath

from scipy import stats
from tabulate import tabulate

from .mutants import Mutant
from .trial import KILLED, SURVIVING


def report(outcomes: dict[Mutant, str], population: int) -> str:
    """`outcomes` is for all of `population` mutants, or for a uniform random sample of them."""
    survivors = sorted(f"{how}: {one.name}" for one, how in outcomes.items() if how in SURVIVING)
    folders: dict[str, Counter[str]] = defaultdict(Counter)
    for mutant, outcome in outcomes.items():
        folders[f"{PurePosixPath(mutant.file).parent}/"][outcome] += 1
    columns = [*KILLED, *SURVIVING]
    rows = [[name, *(folders[name][column] for column in columns)] for name in sorted(folders)]
    tried, killed = len(outcomes), len(outcomes) - len(survivors)
    summary = f"{killed} of {tried} mutants were killed ({killed / tried:.1%})."
    if tried < population:
        low, high = stats.binomtest(killed, tried).proportion_ci(0.95, method="exact")
        summary += (
            f" The 95% Clopper-Pearson interval for all {population} is {low:.1%} to {high:.1%}."
        )
    return "\n".join([*survivors, "", tabulate(rows, ["code", *columns], "github"), "", summary])
