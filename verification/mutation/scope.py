"""Which code is mutated, and which tests judge it."""

from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TWINS = {"reference": ROOT / "reference/optimist_reference", "fast": ROOT / "fast/optimist_fast"}

NUMERICAL = {
    "radii and rules": ["*/learners/*", "*/sets/radii.py", "*/bandits/hoeffding.py"],
    "sets": ["*/sets/*"],
    "planners": ["*/planners/*", "*/ranking.py", "reference/span_bounded.py"],
    "loops": [
        "reference/bandits.py",
        "*/bandits/*",
        "*/optimistic.py",
        "*/episodes.py",
        "*/episodic_runs.py",
        "*/score.py",
        "reference/runner.py",
    ],
    "statistics and sampling": [
        "*/statistics.py",
        "*/layout.py",
        "*/sampling.py",
        "*/simulator.py",
        "fast/continuous.py",
    ],
    "known models": ["*/known/*"],
}
"""A file belongs to the first part that matches it."""

WITHOUT_RADIUS = ["*/egreedy.py", "*/psrl.py", "*/thompson.py"]
"""Every other file of "radii and rules" also has its constants changed by 1%."""

NO_JUDGES = [
    *("fail", "fault", "test_mutation"),  # they plant faults of their own
    "pinned",  # it compares with stored output, which would show a change and not an error
    *("test_docs", "command", "gym", "reading", "input", "test_mdp"),  # plumbing
    *("secretary", "test_bounds", "symbolic_executor", "audit"),  # other subjects
    "experiments and not own_radii",
]
"""Words in the names of the tests that are left out."""


def numerical_files():
    """Yields the part, a name such as fast/sets/l1.py, and the path."""
    for twin, folder in TWINS.items():
        for path in sorted(folder.rglob("*.py")):
            name = f"{twin}/{path.relative_to(folder).as_posix()}"
            parts = [part for part, patterns in NUMERICAL.items() if _matches(name, patterns)]
            if parts and path.stem != "__init__":
                yield parts[0], name, path


def has_radius(name):
    return _matches(name, NUMERICAL["radii and rules"]) and not _matches(name, WITHOUT_RADIUS)


def _matches(name, patterns):
    return any(fnmatch(name, pattern) for pattern in patterns)
