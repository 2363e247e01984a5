"""Choose each algorithm's best setting on one seed, to report it on another."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, get_args

from optimist.cases import Batch, Case
from optimist.names import counted
from optimist_core.errors import InputError
from optimist_core.options import require_known

Metric = Literal["regret", "pseudo_regret"]


def trials(cases: Sequence[Case], metric: Metric) -> list[Case]:
    """The cases that compete with another setting, under the next seed."""
    require_known("metric to tune by:", str(metric), get_args(Metric))
    rivals = [case for settings in _by_name(cases) if len(settings) > 1 for case in settings]
    if not rivals:
        raise InputError("tune needs several settings of one algorithm, such as kl-ucb:c=0|3")
    if metric == "pseudo_regret" and any(case.job.continuum for case in rivals):
        raise InputError("a continuous model has no pseudo-regret, so tune by regret")
    seed = cases[0].settings.seed + 1
    return _renumbered(
        replace(
            c, settings=c.settings.model_copy(update={"seed": seed}), job=replace(c.job, seed=seed)
        )
        for c in rivals
    )


def best(cases: Sequence[Case], played: Mapping[Case, Batch], metric: Metric) -> list[Case]:
    """Of each algorithm on each environment. A tie goes to the setting that was listed first."""
    means = {
        (case.environment, case.label): getattr(batch, metric)[:, -1].mean()
        for case, batch in played.items()
    }
    chosen = []
    for settings in _by_name(cases):
        case = min(settings, key=lambda case: means.get((case.environment, case.label), 0))
        if len(settings) > 1:
            note = (
                f"this setting had the least mean {metric.replace('_', '-')} of {len(settings):,} "
                f"in {counted(case.settings.runs, 'separate tuning run')} each "
                f"(seed {case.settings.seed + 1})"
            )
            case = replace(case, caveats=(*case.caveats, note))
        chosen.append(case)
    return _renumbered(chosen)


def _by_name(cases: Iterable[Case]) -> list[list[Case]]:
    """The settings of each algorithm on each environment."""
    groups = defaultdict(list)
    for case in cases:
        groups[case.environment, str(case.job.algorithm).partition(":")[0]].append(case)
    return list(groups.values())


def _renumbered(cases: Iterable[Case]) -> list[Case]:
    """So that every algorithm's number is in use."""
    kept = sorted(cases, key=lambda case: case.place)
    columns = {old: new for new, old in enumerate(sorted({case.place[1] for case in kept}))}
    return [replace(case, place=(case.place[0], columns[case.place[1]])) for case in kept]
