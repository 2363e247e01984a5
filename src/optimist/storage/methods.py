"""The methods paragraph of a results folder."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence

from optimist.custom.learners import OwnLearner
from optimist.names import counted
from optimist.reporting.result import CONFIDENCE, Result
from optimist.reporting.results import Results
from optimist.reporting.tables import NO_INTERVAL, range_notes
from optimist.storage.manifest import AlgorithmEntry, EnvironmentEntry, Manifest
from optimist.storage.reading import Folder

DEFINITIONS = (
    "Built-in radii and planners are as that version defines them, with these constants "
    "unless a definition sets its own"
)


def methods(folder: str | os.PathLike[str]) -> str:
    """What was run, as the folder recorded it at the time."""
    stored = Folder(folder)
    manifest, loaded = stored.manifest, Results(list(stored.results().values()))
    results = list(loaded)
    libraries = ", ".join(f"{n} {v}" for n, v in manifest.versions.items() if n != "optimist")
    constants = dict.fromkeys(item for a in manifest.algorithms for item in a.constants.items())
    values = Counter(name for name, _ in constants)
    shared = {name: value for name, value in constants if values[name] == 1}
    sentences = [
        f"We used optimist {manifest.versions.get('optimist')} with its {manifest.engine} engine "
        f"(Python {manifest.python}, {libraries}).",
        f"The algorithms were: {'; '.join(_algorithm(a, shared) for a in manifest.algorithms)}.",
        f"Their confidence parameter, where they have one, was delta = {manifest.delta}.",
        *([f"{DEFINITIONS}: {_listed(shared)}."] if shared else []),
        f"The environments were: {'; '.join(map(_environment, manifest.environments))}.",
        *range_notes(results),
        _runs(manifest, results),
        "Regret after t steps is t times the optimal gain minus the rewards received.",
        f"Intervals are {CONFIDENCE:.0%} Student t intervals for the mean over runs."
        if manifest.runs > 1
        else NO_INTERVAL,
        *(f"For {r.label} on {r.environment}, {caveat}." for r in results for caveat in r.caveats),
        *(f"{case}." for case in loaded.missing),
    ]
    return " ".join(sentences)


def _algorithm(entry: AlgorithmEntry, shared: Mapping[str, object]) -> str:
    named = entry.text if entry.fingerprint else entry.name
    particular = {name: value for name, value in entry.constants.items() if name not in shared}
    details = [
        named if named != entry.label else "",
        f'"{entry.summary.rstrip(".")}"' if entry.summary else "",
        "played on the reference simulator" if entry.name == OwnLearner.name else "",
        _listed(entry.options | particular),
        f"code fingerprint {entry.fingerprint[:12]}" if entry.fingerprint else "",
    ]
    return f"{entry.label} ({', '.join(filter(None, details))})"


def _environment(entry: EnvironmentEntry) -> str:
    states, actions = next(filter(None, entry.cells)).shape
    details = [
        entry.source if entry.source != entry.label else "",
        "states in [0, 1]" if entry.continuous else counted(states, "state"),
        counted(actions, "action"),
        f"{'stated ' * entry.continuous}optimal gain {entry.optimal_gain:.6g}",
        f"model hash {entry.model_hash[:12]}",
    ]
    return f"{entry.label} ({', '.join(filter(None, details))}) for {entry.horizon:,} steps"


def _runs(manifest: Manifest, results: Sequence[Result]) -> str:
    finished, asked = (
        sum(len(r.regret) for r in results),
        sum(c.runs for c in manifest.cases().values()),
    )
    count = counted(manifest.runs, "independent run")
    sentence = (
        f"Each algorithm had {count} on each environment. Run i, counted from 0, drew from NumPy's "
        f"PCG64 with SeedSequence({manifest.seed}, spawn_key=(i, 0)) for the environment and "
        "spawn_key=(i, 1) for the learner."
    )
    unfinished = f" THE EXPERIMENT IS UNFINISHED: it shows {finished:,} of its {asked:,} runs."
    return sentence + unfinished * (finished < asked)


def _listed(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items() if value is not None)
