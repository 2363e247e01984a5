"""experiment.json: all that decides the numbers of a folder."""

import hashlib
import inspect
import itertools
import json
import math
import platform
import sys
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from optimist.cases import Case
from optimist.names import require_label
from optimist.settings import Engine, Settings
from optimist.storage.fingerprints import Reach, fingerprint
from optimist.versions import SOURCES, installed_versions
from optimist_core.algorithms import ALGORITHMS
from optimist_core.algorithms.base import Algorithm
from optimist_core.mdp import MDP

FORMAT_VERSION = 1
CLASS_CONSTANTS = ("tie_tolerance", "growth")
OUTCOMES = ("state", "action", "next_state", "probability", "reward")
MODEL_ARRAYS = ("shape", "start", "reward_range", *OUTCOMES)
FLOAT_ARRAYS = ("reward_range", "probability", "reward")
MODEL_TYPES = {name: "<f8" if name in FLOAT_ARRAYS else "<i8" for name in MODEL_ARRAYS}

Place = tuple[int, int]
Plain = bool | int | float | str | None
Label = Annotated[str, AfterValidator(require_label)]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Size = Annotated[int, Field(ge=1)]


class Entry(BaseModel):
    model_config = ConfigDict(defer_build=True)


class AlgorithmEntry(Entry):
    label: Label
    text: Label
    name: str
    summary: str
    options: dict[str, Plain]
    constants: dict[str, Plain]
    fingerprint: Digest | None
    """Of the user's code or data. Without one, `name` and `options` rebuild the algorithm."""


class CaseEntry(Entry):
    shape: tuple[Size, Size]
    caveats: tuple[Label, ...]


class EnvironmentEntry(Entry):
    label: Label
    source: str | None
    continuous: bool
    model_hash: Digest
    optimal_gain: float
    horizon: int
    times: list[Size] = Field(min_length=1)
    cells: list[CaseEntry]
    """One for each algorithm."""


class Digests(Entry):
    direct: Digest
    whole: Digest
    """Also covers the modules that the code imports."""


class Code(Entry):
    """The code that is known to give every run in the folder."""

    optimist: Digest
    algorithms: list[Digests]
    environments: list[Digests]

    def of(self, place: Place) -> list[Digests]:
        row, column = place
        return self.environments[row : row + 1] + self.algorithms[column : column + 1]


class Manifest(Entry):
    format: Literal["optimist-results"] = "optimist-results"
    format_version: int = FORMAT_VERSION
    versions: dict[str, str]
    python: str
    runs: int
    """The most that have been asked for."""
    seed: int
    delta: float
    engine: Engine
    algorithms: list[AlgorithmEntry] = Field(min_length=1)
    environments: list[EnvironmentEntry] = Field(min_length=1)
    code: Code | None = None

    def places(self) -> list[Place]:
        rows, columns = len(self.environments), len(self.algorithms)
        return [(row, column) for row in range(rows) for column in range(columns)]

    def sizes(self) -> list[tuple[int, int]]:
        """The numbers of checkpoints and of state-action pairs in each case."""
        return [(len(e.times), math.prod(c.shape)) for e in self.environments for c in e.cells]

    def settings(self, row: int, runs: int) -> Settings:
        shared = self.model_dump(include={"seed", "delta", "engine"})
        return Settings(horizon=self.environments[row].horizon, runs=runs, jobs=None, **shared)

    def identity(self, place: Place) -> dict[str, object]:
        """What a case's numbers depend on. Labels and paths are no part of it."""
        environment, algorithm = self.environments[place[0]], self.algorithms[place[1]]
        return {
            "seed": self.seed,
            "delta": self.delta,
            "engine": self.engine,
            "model hash": environment.model_hash,
            "horizon": environment.horizon,
            "checkpoints": environment.times,
            "algorithm": algorithm.text,
            "code fingerprint": algorithm.fingerprint,
        }

    def key(self, place: Place) -> str:
        return hashlib.sha256(json.dumps(list(self.identity(place).values())).encode()).hexdigest()

    def difference_from(self, stored: "Manifest") -> str | None:
        """The first setting that makes `stored` another experiment."""
        for kind in ("algorithms", "environments"):
            mine, theirs = ([entry.label for entry in getattr(m, kind)] for m in (self, stored))
            if len(mine) != len(theirs):
                return f"the {kind} {theirs}, not {mine}"
        for place in self.places():
            asked, found = self._settings_of(place), stored._settings_of(place)
            for what in asked:
                if asked[what] != found[what]:
                    return f"{what} {found[what]}, not {asked[what]}"
        return None

    def _settings_of(self, place: Place) -> dict[str, object]:
        """Without the digests of code, which can change while the numbers stay."""
        settings = self.identity(place) | {"code fingerprint": None}
        if self.environments[place[0]].continuous:
            settings["model hash"] = "of a continuous model"
        return settings | {"states and actions": self.environments[place[0]].cells[place[1]].shape}

    def code_at(self, place: Place) -> object:
        """Equal in two manifests only if the same code is known to give that case."""
        return self.code and (self.code.optimist, self.code.of(place))

    def plain_edit_of(self, stored: "Manifest", place: Place) -> str | None:
        """Direct digests can be compared only if the same optimist and Python made them."""
        if self.code and stored.code and self.code.optimist == stored.code.optimist:
            for asked, found in zip(self.code.of(place), stored.code.of(place), strict=False):
                if asked.direct != found.direct:
                    return f"code fingerprint {found.direct[:12]}, not {asked.direct[:12]}"
        return None

    def with_code_of(self, asked: "Manifest") -> "Manifest":
        """Once `asked` has given the stored runs. The archives' keys and the labels stay."""
        new = self.model_copy(deep=True, update={"code": asked.code})
        new.versions["optimist"] = asked.versions["optimist"]
        for algorithm, now in zip(new.algorithms, asked.algorithms, strict=True):
            algorithm.options, algorithm.constants = now.options, now.constants
            algorithm.summary = now.summary
        for environment, today in zip(new.environments, asked.environments, strict=True):
            environment.cells, environment.optimal_gain = today.cells, today.optimal_gain
        return new


def describe(cases: Sequence[Case]) -> tuple[Manifest, dict[str, str | None]]:
    """Also gives the digest of each module that the user's code can import."""
    rows = [list(row) for _, row in itertools.groupby(cases, lambda case: case.place[0])]
    algorithms = [Reach([code_of(case.job.algorithm), _constants(case)]) for case in rows[0]]
    environments = [Reach(dict(row[0].job.continuum or {})) for row in rows]
    manifest = Manifest(
        versions=installed_versions(),
        python=platform.python_version(),
        **cases[0].settings.model_dump(include={"runs", "seed", "delta", "engine"}),
        algorithms=[_algorithm(case) for case in rows[0]],
        environments=[_environment(row) for row in rows],
        code=Code(
            optimist=fingerprint([SOURCES, sys.version_info[:2]]),
            algorithms=[Digests(direct=one.direct, whole=one.whole) for one in algorithms],
            environments=[Digests(direct=one.direct, whole=one.whole) for one in environments],
        ),
    )
    return manifest, {m: d for one in algorithms + environments for m, d in one.files.items()}


def _constants(case: Case) -> dict[str, Plain]:
    algorithm = case.job.algorithm
    constants = {n: getattr(algorithm, n) for n in CLASS_CONSTANTS if hasattr(algorithm, n)}
    return constants | (case.job.task.rules._asdict() if algorithm.episodic else {})


def _algorithm(case: Case) -> AlgorithmEntry:
    algorithm = case.job.algorithm
    options = {option: value for option, value in algorithm if isinstance(value, Plain)}
    rebuildable = type(algorithm) is ALGORITHMS.get(algorithm.name) and options == dict(algorithm)
    return AlgorithmEntry(
        label=case.label,
        text=" ".join(str(algorithm).split()),
        name=algorithm.name,
        summary=(inspect.getdoc(type(algorithm)) or "").partition("\n")[0],
        options=options,
        constants=_constants(case),
        fingerprint=None if rebuildable else fingerprint_of(algorithm),
    )


def fingerprint_of(algorithm: Algorithm) -> str:
    return fingerprint(code_of(algorithm))


def code_of(algorithm: Algorithm) -> list[object]:
    """What its fingerprint covers."""
    return [type(algorithm), dict(algorithm)]


def _environment(row: Sequence[Case]) -> EnvironmentEntry:
    first, job = row[0], row[0].job
    digest = fingerprint(dict(job.continuum)) if job.continuum else model_hash(as_arrays(job.mdp))
    return EnvironmentEntry(
        label=first.environment,
        source=first.source,
        continuous=job.continuum is not None,
        model_hash=digest,
        optimal_gain=first.optimal_gain,
        horizon=first.settings.horizon,
        times=job.times.tolist(),
        cells=[CaseEntry(shape=case.job.mdp.available.shape, caveats=case.caveats) for case in row],
    )


def as_arrays(mdp: MDP) -> dict[str, Any]:
    """So that a folder can be checked without the files that its models came from."""
    table, header = mdp.outcomes, (mdp.available.shape, mdp.start, mdp.reward_range)
    rows = *np.divmod(table.pair, mdp.actions), table.next_state, table.probability, table.reward
    columns = zip(MODEL_TYPES, header + rows, strict=True)
    return {name: np.asarray(column, MODEL_TYPES[name]) for name, column in columns}


def model_hash(arrays: Mapping[str, Any]) -> str:
    digest = hashlib.sha256()
    for name, kind in MODEL_TYPES.items():
        digest.update(np.asarray(arrays[name], kind).tobytes())
    return digest.hexdigest()
