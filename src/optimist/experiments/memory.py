"""Estimates of the bytes that runs take. docs/running.md compares them with measurements."""

from collections.abc import Sequence

from optimist.custom.learners import OwnLearner
from optimist.experiments.batches import MAX_BATCH_BYTES, bytes_per_run
from optimist.experiments.engines import is_compiled, threads_for
from optimist.experiments.plan import Cell, counted
from optimist_core.algorithms.base import Optimistic
from optimist_core.algorithms.posterior import PSRL
from optimist_core.memory import require_memory

ALLOWANCE = 450 * 10**6
"""For the compiler and the threads' stacks and heaps. Small work is never refused for its sake."""
BATCH_COPIES = 4
"""Records, their batch, and the two buffers of a file or a message."""
SHARED_PER_OUTCOME = 100
THREAD_PER_OUTCOME, THREAD_PER_PAIR, THREAD_PER_STATE = 70, 120, 2200
"""Of a state's bytes, 2048 are its lane in the table of outcomes."""
TABLES_PER_ENTRY, PROGRAMS_PER_ENTRY = 100, 2000
"""In the reference, for each of states² × actions."""


def require_memory_for(cells: Sequence[Cell], played_here: bool, traced: bool) -> None:
    """All results are held at once, while one cell at a time is played."""
    runs = counted(sum(cell.settings.runs for cell in cells), "run")
    results = sum(map(_result_bytes, cells))
    held = results + BATCH_COPIES * min(results, MAX_BATCH_BYTES)
    require_memory(f"the results of {runs}", held)
    if played_here or traced:
        threads = {cell: threads_for(cell) if played_here else 1 for cell in cells}
        cell = max(cells, key=lambda cell: playing_bytes(cell, threads[cell]))
        needed = held + playing_bytes(cell, threads[cell]) + 4 * cell.settings.horizon * traced
        require_memory(
            f"playing {cell.label} on {cell.environment} ({runs} in all, jobs={threads[cell]})",
            needed + min(needed, ALLOWANCE),
        )


def playing_bytes(cell: Cell, threads: int) -> int:
    algorithm, mdp = cell.job.algorithm, cell.job.mdp
    outcomes, pairs = len(mdp.outcomes.pair), mdp.available.size
    shared, entries = SHARED_PER_OUTCOME * outcomes, pairs * mdp.states
    if isinstance(algorithm, OwnLearner):
        return shared
    if not is_compiled(cell.job, cell.settings.engine):
        # cvxpy compiles a program with one index for each pair of a parameter and a variable.
        programs = PROGRAMS_PER_ENTRY * entries + 8 * entries**2
        has_programs = isinstance(algorithm, Optimistic) and algorithm.has_sets
        return shared + TABLES_PER_ENTRY * entries + programs * has_programs
    columns = mdp.states * (2 if hasattr(algorithm, "span") else 1)  # a span bound adds detours
    each = THREAD_PER_OUTCOME * outcomes + THREAD_PER_PAIR * pairs + THREAD_PER_STATE * columns
    dense_draws = 8 * entries * isinstance(algorithm, PSRL)
    return shared + threads * (each + dense_draws)


def _result_bytes(cell: Cell) -> int:
    return cell.settings.runs * bytes_per_run(len(cell.job.times), cell.job.mdp.available.size)
