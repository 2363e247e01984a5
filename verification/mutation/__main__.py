"""Mutation testing of both twins: python -m tests.mutation. docs/mutation.md has the method."""

import os

os.environ |= {"NUMBA_DISABLE_JIT": "1", "OPENBLAS_NUM_THREADS": "1"}

import gc
import inspect
import pkgutil
import sys
from fnmatch import fnmatch
from pathlib import Path

import click
import cvxpy
import diskcache
import platformdirs
import pytest
from tqdm import tqdm

from . import judges, scope
from .interpreting import COMPILED_MATH
from .mutants import digest, mutants_of
from .planting import Planter
from .report import excuses, report
from .trial import SURVIVED, Court, Verdict

STORE = platformdirs.user_cache_path("optimist") / "mutation"


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--seconds", default=3.0, help="CPU time for a survivor; 0 only reports.")
@click.option("--again", is_flag=True, help="Try unexplained survivors on more judges.")
@click.option("--store", default=STORE, type=Path, help="Results; an empty folder starts afresh.")
def main(patterns, seconds, again, store):
    """Try the mutants whose names match PATTERNS, such as 'fast/sets/*', or all of them."""
    files = list(scope.numerical_files())
    mutants = [
        mutant
        for _, name, path in files
        for mutant in mutants_of(name, path, scope.has_radius(name))
        if any(fnmatch(mutant.name, pattern) for pattern in patterns or ["*"])
    ]
    stored = diskcache.Index(str(store))
    if seconds:
        judges.split_claims()
        session = _Session(files, mutants, stored, seconds, again)
        options = ["-qs", "--disable-warnings", "-p", "no:hypothesispytest"]
        options += ["-k", f"not ({' or '.join(scope.NO_JUDGES)})"]
        if status := pytest.main([str(scope.ROOT / "tests"), *options], [session]):
            sys.exit(status)
    verdicts = {mutant: stored.get(_key(mutant), Verdict()) for mutant in mutants}
    sys.exit(not report({name: part for part, name, _ in files}, verdicts))


class _Session:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, files, mutants, stored, seconds, again):
        self.files = {str(path): name for _, name, path in files}
        self.mutants, self.stored, self.seconds, self.again = mutants, stored, seconds, again

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            raise session.Interrupted("some tests could not be collected")
        _load_everything(self.files.values())
        planter, items = Planter(scope.ROOT), {item.nodeid: item for item in session.items}
        gc.freeze()
        bench = [judge for item in tqdm(items.values(), "survey") for judge in self._judges(item)]
        court, waiting, listed = Court(bench, items, planter), {}, excuses()
        for mutant in self.mutants:
            verdict = self.stored.get(_key(mutant))
            if verdict is None or (verdict.killer and verdict.killer not in court.bench):
                waiting[mutant] = Verdict()
            elif verdict.outcome != SURVIVED:
                court.note(mutant, verdict)
            elif self.again and mutant.name not in listed:
                waiting[mutant] = verdict
        gc.freeze()
        for mutant, earlier in tqdm(waiting.items(), "mutants"):
            verdict = self.stored[_key(mutant)] = court.try_mutant(mutant, earlier, self.seconds)
            court.note(mutant, verdict)
        return True

    def _judges(self, item):
        key = f"{item.nodeid} {digest(inspect.getsource(item.function))}"
        if key not in self.stored:
            self.stored[key] = judges.survey(item, self.files)
        return self.stored[key]


def _key(mutant):
    return f"{mutant.name} {mutant.version}"


def _load_everything(names):
    """Or each child would. Nothing is solved here, as a solver's threads do not survive a fork."""
    for name in names:
        module = pkgutil.resolve_name(f"optimist_{name.removesuffix('.py').replace('/', '.')}")
        if name.startswith("fast/") and hasattr(module, "math"):
            module.math = COMPILED_MATH
    x = cvxpy.Variable(2)
    for solver in (cvxpy.HIGHS, cvxpy.CLARABEL):
        cvxpy.Problem(cvxpy.Minimize(cvxpy.sum(x)), [x >= 0]).get_problem_data(solver)


main()
