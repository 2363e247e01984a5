"""What `optimist solve` finds out about a model, as text and as JSON."""

import contextlib
import csv
import json
import math
from fractions import Fraction
from typing import Any

from tabulate import tabulate

from optimist import analysis
from optimist.names import make_finite
from optimist.settings import Twin
from optimist_core.errors import InputError, PlanningError
from optimist_core.mdp import MDP
from optimist_core.options import require_known

Report = dict[str, Any]
Label = str | int

NOT_COMPUTED = "not computed"
SHOWN_ROWS, SHOWN_STATES = 40, 10


def report_on(
    env: str,
    reward_range: tuple[float, float] | None,
    engine: Twin,
    policy: str | None,
    iterates: Any,
    diameter: bool | None,
    exact: bool,
) -> Report:
    mdp = make_finite(env)
    if reward_range is not None:
        mdp = mdp.with_reward_range(reward_range)
    # What the user typed goes first, so that a mistake in it is reported before the long work.
    asked: Report = {} if policy is None else {"given_policy": _policy(mdp, engine, policy)}
    if iterates is not None:
        swept = analysis.value_iteration(mdp, iterates, engine)
        asked.update(iterates=swept.values.tolist(), iterates_gain_bounds=list(swept.gain_bounds))
    if exact:
        asked["exact"] = _exact(mdp)
    solution = analysis.solve(mdp, engine)
    return {
        "environment": env,
        "state_labels": list(mdp.state_labels),
        "action_labels": list(mdp.action_labels),
        "reward_range": list(mdp.reward_range),
        "gain": solution.gain.tolist(),
        "bias": solution.bias.tolist(),
        "policy": solution.policy.tolist(),
        "bias_span": solution.bias_span,
        "gaps": solution.gaps.tolist(),
        "effective_support": analysis.effective_support(mdp, engine).tolist(),
        **_distances(mdp, engine, diameter),
        **asked,
    }


def _distances(mdp: MDP, engine: Twin, wanted: bool | None) -> Report:
    communicating = analysis.is_communicating(mdp, engine)
    found = analysis.quick_diameters(mdp, engine) if wanted is None else None
    if wanted:
        try:
            found = analysis.diameters(mdp, engine)
        except PlanningError as error:
            raise PlanningError(f"{error}; leave out --diameter to get the rest") from None
    unknown = NOT_COMPUTED if communicating else math.inf
    return {
        "communicating": communicating,
        "diameter": unknown if found is None else found.overall,
        "local_diameters": NOT_COMPUTED if found is None else found.local.tolist(),
    }


def _policy(mdp: MDP, engine: Twin, text: str) -> Report:
    try:  # as in a table, quotes keep a comma in a label
        fields = next(csv.reader([text], skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(f"policy should be a list with commas, got {text!r}: {error}") from None
    entries = [_probabilities(mdp, field) for field in fields]
    if len(entries) not in (1, mdp.states):
        raise InputError(
            f"policy should have one entry, or one for each of {mdp.states} states, "
            f"got {len(entries)}"
        )
    found = analysis.evaluate(mdp, entries * (mdp.states // len(entries)), engine)
    return {name: values.tolist() for name, values in vars(found).items()}


def _probabilities(mdp: MDP, entry: str) -> list[float]:
    labels = [str(label) for label in mdp.action_labels]
    label = entry if entry in labels else entry.strip()
    if label in labels:
        return [float(each == label) for each in labels]
    if ":" not in entry:
        require_known("action", entry, [str(_shown(each)) for each in labels])
    with contextlib.suppress(ValueError):
        if len(chances := [float(number) for number in entry.split(":")]) == mdp.actions:
            return chances
    raise InputError(f"policy should give {mdp.actions} probabilities in each entry, got {entry!r}")


def _exact(mdp: MDP) -> Report:
    found = analysis.solve_exactly(mdp)
    return {
        "gain": list(map(_fraction, found.gain)),
        "bias": list(map(_fraction, found.bias)),
        "policy": found.policy,
        "diameter": math.inf if found.diameter is None else _fraction(found.diameter),
    }


def _fraction(number: Fraction) -> str:
    from flint import fmpq  # Python refuses to write an integer of more than 4300 digits

    return str(fmpq(number.numerator, number.denominator))


def as_json(report: Report) -> str:
    return json.dumps(_strict(report), allow_nan=False)


def _strict(value: Any) -> Any:
    """JSON has no infinity."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    return None if value == math.inf else value


def as_text(report: Report) -> str:
    states, actions = (list(map(_shown, report[key])) for key in ("state_labels", "action_labels"))
    played = [actions[action] for action in report["policy"]]
    columns = {"state": states, "gain": report["gain"], "bias": report["bias"], "action": played}
    if report["local_diameters"] != NOT_COMPUTED:
        columns["local diameter"] = report["local_diameters"]
    parts = [_summary(report), _table(columns)]
    if "given_policy" in report:
        parts.append("The given policy\n" + _table({"state": states} | report["given_policy"]))
    if "iterates" in report:
        parts.append(_iterates_as_text(states, report))
    if exact := report.get("exact"):
        played = [actions[action] for action in exact["policy"]]
        columns = {"state": states, "action": played, "gain": exact["gain"], "bias": exact["bias"]}
        title = "In fractions, with the proof of optimality checked"
        parts += [f"{title}\n  diameter  {exact['diameter']}", _table(columns)]
    return "\n\n".join(parts)


def _shown(label: Label) -> Label:
    """Text that could steer a terminal or break a row is quoted, with escapes."""
    return repr(label) if isinstance(label, str) and not label.isprintable() else label


def _summary(report: Report) -> str:
    low, high, diameter = min(report["gain"]), max(report["gain"]), report["diameter"]
    skipped = diameter == NOT_COMPUTED
    facts = {
        "optimal gain": f"{low:.9g}" if low == high else f"{low:.9g} to {high:.9g}, by state",
        "reward range": "{:.9g} to {:.9g}".format(*report["reward_range"]),
        "bias span": f"{report['bias_span']:.6g}",
        "communicating": "yes" if report["communicating"] else "no",
        "diameter": f"{diameter} (see --diameter)" if skipped else f"{diameter:.6g}",
        "largest effective support": f"{max(map(max, report['effective_support'])):.6g}",
    }
    lines = [f"  {name:27}{fact}" for name, fact in facts.items()]
    return "\n".join([str(_shown(report["environment"])), *lines])


def _iterates_as_text(states: list[Label], report: Report) -> str:
    iterates, (low, high) = report["iterates"], report["iterates_gain_bounds"]
    part = f", {SHOWN_STATES} of {len(states)} states" if len(states) > SHOWN_STATES else ""
    columns = {"sweep": list(range(len(iterates)))}
    for state, label in enumerate(states[:SHOWN_STATES]):
        columns[f"u({label})"] = [row[state] for row in iterates]
    bounds = f"The last sweep puts the optimal gain between {low:.9g} and {high:.9g}."
    return f"Value iteration{part}\n{_table(columns)}\n{bounds}"


def _table(columns: dict[str, list[Any]]) -> str:
    rows = list(zip(*columns.values(), strict=True))
    # A label such as 1e3 or 0.10 is not to be rewritten as a number.
    texts = [place for place, entry in enumerate(rows[0]) if isinstance(entry, str)]
    text = tabulate(rows[:SHOWN_ROWS], list(columns), floatfmt=".6g", disable_numparse=texts)
    hidden = len(rows) - SHOWN_ROWS
    return f"{text}\n… and {hidden:,} more; --json gives them all" if hidden > 0 else text
