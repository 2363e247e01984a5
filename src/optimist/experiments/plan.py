"""Every algorithm on every environment: label the grid, check it, and prepare its cells."""

import contextlib
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from numpy.typing import ArrayLike

from optimist.custom.loading import AlgorithmLike, resolve
from optimist.experiments.jobs import prepare, require_playable
from optimist.experiments.reward_ranges import with_range
from optimist.experiments.settings import MAX_RESULT_NUMBERS, MAX_STATES, Settings, require_at_most
from optimist.names import make
from optimist_core.continuous import ContinuousMDP
from optimist_core.errors import InputError, PlanningError
from optimist_core.job import Job
from optimist_core.mdp import MDP
from optimist_core.mdp_size import checking_size
from optimist_core.options import require_known

Model: TypeAlias = MDP | ContinuousMDP
EnvironmentLike: TypeAlias = str | os.PathLike[str] | Model
Item = TypeVar("Item")
Several: TypeAlias = Item | Sequence[Item] | Mapping[str, Item]
"""One, a list, or a dictionary whose keys are labels."""
Ranges: TypeAlias = ArrayLike | Mapping[str, ArrayLike] | None
"""One (low, high) for all environments, or a dictionary for some of their labels."""

MAX_CELLS = 10**4


@dataclass(frozen=True, eq=False)
class Cell:
    """One algorithm on one environment."""

    place: tuple[int, int]
    """The numbers of the environment and of the algorithm."""
    environment: str
    label: str
    source: str | None
    """The name or path that the model was made from."""
    settings: Settings
    job: Job
    optimal_gain: float
    caveats: tuple[str, ...]

    @property
    def model(self) -> Model:
        return self.job.continuum or self.job.mdp


def plan(
    algorithms: Several[AlgorithmLike],
    environments: Several[EnvironmentLike],
    horizon: int | Mapping[str, int],
    reward_range: Ranges = None,
    **options: Any,
) -> list[Cell]:
    """Refuses any bad input before a single run has started. `options` are the other Settings."""
    places = labelled("environments", environments, _default_label)
    settings = {label: Settings(horizon=t, **options) for label, t in _horizons(horizon, places)}
    ranges = _ranges(reward_range, places)
    chosen = labelled("algorithms", algorithms, str, resolve)
    require_at_most("algorithms × environments", len(chosen) * len(places), MAX_CELLS)
    cells: list[Cell] = []
    for row, (environment, given) in enumerate(places.items()):
        with checking_size(_require_few_states):
            model = given if isinstance(given, ContinuousMDP) else make(given)
        source = None if isinstance(given, Model) else os.fspath(given)
        with _naming(environment):
            model = with_range(model, ranges.get(environment))
            prepared = prepare(list(chosen.values()), model, settings[environment])
        for column, (label, one) in enumerate(zip(chosen, prepared, strict=True)):
            names = (row, column), environment, label, source
            cells.append(
                Cell(*names, settings[environment], one.job, one.optimal_gain, one.caveats)
            )
    require_room((c.settings.runs, len(c.job.times), c.job.mdp.available.size) for c in cells)
    for cell in cells:
        require_playable(cell.job, cell.settings.engine)
    return cells


def _require_few_states(states: int, actions: int) -> None:
    require_at_most("the number of states", states, MAX_STATES)


def require_room(sizes: Iterable[tuple[int, int, int]]) -> None:
    """Given the runs, checkpoints and pairs of each cell."""
    require_at_most(
        "runs × (2 × checkpoints + states × actions), summed over the grid,",
        sum(runs * (2 * checkpoints + pairs) for runs, checkpoints, pairs in sizes),
        MAX_RESULT_NUMBERS,
    )


def labelled(
    kind: str,
    given: Any,
    default_label: Callable[[Any], str],
    convert: Callable[[Any], Any] = lambda item: item,
) -> dict[str, Any]:
    if isinstance(given, str) or not isinstance(given, Mapping | Sequence):
        given = [given]
    if not given:
        raise InputError(f"{kind} should not be empty")
    require_at_most(f"the number of {kind}", len(given), MAX_CELLS)
    if isinstance(given, Mapping):
        return {require_label(label): convert(item) for label, item in given.items()}
    items: dict[str, Any] = {}
    for item in map(convert, given):
        label = stem = " ".join(default_label(item).split())
        if label in items:
            numbered = (f"{stem} ({number})" for number in range(2, len(given) + 2))
            label = next(candidate for candidate in numbered if candidate not in items)
        items[label] = item
    return items


def require_label(label: object) -> str:
    breaks = {"Cc", "Cs", "Zl", "Zp"}
    if (
        isinstance(label, str)
        and label.strip()
        and not breaks & {*map(unicodedata.category, label)}
    ):
        return label
    raise InputError(f"a label should be one line of text, got {label!r}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _default_label(environment: object) -> str:
    if isinstance(environment, MDP):
        return f"{counted(environment.states, 'state')}, {counted(environment.actions, 'action')}"
    return "continuous model" if isinstance(environment, ContinuousMDP) else str(environment)


@contextlib.contextmanager
def _naming(environment: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{environment}: {error}") from None
    except PlanningError as error:
        raise PlanningError(f"{environment} has no known optimal gain: {error}") from None


def _ranges(given: Ranges, labels: Mapping[str, Any]) -> Mapping[str, ArrayLike | None]:
    if not isinstance(given, Mapping):
        return dict.fromkeys(labels, given)
    for label in given:
        require_known("environment in the table of reward ranges:", str(label), labels)
    return given


def _horizons(horizon: int | Mapping[str, int], labels: Mapping[str, Any]) -> list[tuple[str, int]]:
    if not isinstance(horizon, Mapping):
        return [(label, horizon) for label in labels]
    for label in horizon:
        require_known("environment in the table of horizons:", str(label), labels)
    for label in labels.keys() - horizon.keys():
        raise InputError(f"horizon should list every environment, but lacks {label!r}")
    return list(horizon.items())
