"""`optimist solve`."""

import contextlib
import csv
import json
import math
from typing import TYPE_CHECKING, Any

import click

from optimist.cli import shared
from optimist_core.errors import InputError, PlanningError

if TYPE_CHECKING:
    from fractions import Fraction

    from optimist.analysis import Engine
    from optimist_core.mdp import MDP

Report = dict[str, Any]
Label = str | int

NOT_COMPUTED = "not computed"

SHOWN_ROWS, SHOWN_STATES = 40, 10


@click.command("solve")
@click.argument("env")
@click.option("--engine", metavar="fast|reference", default="fast", help="Which twin solves.")
@click.option(
    "--policy",
    help="Also evaluate this policy: an action's label per state, as in 1,1,0 or stay,move, "
    "or action probabilities, as in 0.5:0.5,0:1,1:0. A single entry stands for every state.",
)
@click.option("--iterates", metavar="N", help="Also show N sweeps of value iteration.")
@click.option(
    "--diameter/--no-diameter",
    default=None,
    help="Compute the diameters, at one shortest-path problem per state.  [default: if quick]",
)
@click.option(
    "--reward-range",
    type=float,
    nargs=2,
    metavar="LOW HIGH",
    help="The range of rewards that a learner is told. It does not change the solution.",
)
@click.option("--exact", is_flag=True, help="Also solve in fractions, and check the proof.")
@shared.json
def command(
    env: str,
    engine: "Engine",
    policy: str | None,
    iterates: str | None,
    diameter: bool | None,
    reward_range: tuple[float, float] | None,
    exact: bool,
    as_json: bool,
) -> None:
    """Find the optimal gain, bias and policy of a model, and its diameter.

    ENV is a name with options, such as riverswim:states=6. See `optimist list`.
    """
    from optimist.names import make_finite

    mdp = make_finite(env)
    if reward_range is not None:
        mdp = mdp.with_reward_range(reward_range)
    # What the user typed goes first, so that a mistake in it is reported before the long work.
    asked = _policy(mdp, engine, policy) | _iterates(mdp, engine, iterates)
    asked |= _exact(mdp) if exact else {}
    report: Report = {
        "environment": env,
        "state_labels": list(mdp.state_labels),
        "action_labels": list(mdp.action_labels),
        "reward_range": list(mdp.reward_range),
    }
    report |= _optimum(mdp, engine) | _distances(mdp, engine, diameter) | asked
    click.echo(json.dumps(_strict(report), allow_nan=False) if as_json else _as_text(report))


def _optimum(mdp: "MDP", engine: "Engine") -> Report:
    from optimist import analysis

    solution = analysis.solve(mdp, engine)
    return {
        "gain": solution.gain.tolist(),
        "bias": solution.bias.tolist(),
        "policy": solution.policy.tolist(),
        "bias_span": solution.bias_span,
        "gaps": solution.gaps.tolist(),
        "effective_support": analysis.effective_support(mdp, engine).tolist(),
    }


def _distances(mdp: "MDP", engine: "Engine", wanted: bool | None) -> Report:
    from optimist import analysis

    communicating = analysis.is_communicating(mdp, engine)
    report: Report = {
        "communicating": communicating,
        "diameter": NOT_COMPUTED if communicating else math.inf,
        "local_diameters": NOT_COMPUTED,
    }
    found = analysis.quick_diameters(mdp, engine) if wanted is None else None
    if wanted:
        try:
            found = analysis.diameters(mdp, engine)
        except PlanningError as error:
            raise PlanningError(f"{error}; leave out --diameter to get the rest") from None
    if found is not None:
        report |= {"diameter": found.overall, "local_diameters": found.local.tolist()}
    return report


def _policy(mdp: "MDP", engine: "Engine", text: str | None) -> Report:
    from optimist import analysis

    if text is None:
        return {}
    entries = _entries(mdp, text)
    if len(entries) not in (1, mdp.states):
        raise InputError(
            f"policy should have one entry, or one for each of {mdp.states} states, "
            f"got {len(entries)}"
        )
    found = analysis.evaluate(mdp, entries * (mdp.states // len(entries)), engine)
    return {"given_policy": {name: values.tolist() for name, values in vars(found).items()}}


def _entries(mdp: "MDP", text: str) -> list[list[float]]:
    """The action probabilities of each entry. As in a table, quotes keep a comma in a label."""
    try:
        entries = next(csv.reader([text], skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(f"policy should be a list with commas, got {text!r}: {error}") from None
    return [_probabilities(mdp, entry) for entry in entries]


def _probabilities(mdp: "MDP", entry: str) -> list[float]:
    from optimist_core.options import require_known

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


def _iterates(mdp: "MDP", engine: "Engine", sweeps: Any) -> Report:
    from optimist import analysis

    if sweeps is None:
        return {}
    found = analysis.value_iteration(mdp, sweeps, engine)
    return {"iterates": found.values.tolist(), "iterates_gain_bounds": list(found.gain_bounds)}


def _exact(mdp: "MDP") -> Report:
    from optimist import analysis

    found = analysis.solve_exactly(mdp)
    exact = {
        "gain": list(map(_fraction, found.gain)),
        "bias": list(map(_fraction, found.bias)),
        "policy": found.policy,
        "diameter": math.inf if found.diameter is None else _fraction(found.diameter),
    }
    return {"exact": exact}


def _fraction(number: "Fraction") -> str:
    from flint import fmpq  # Python refuses to write an integer of more than 4300 digits

    return str(fmpq(number.numerator, number.denominator))


def _strict(value: Any) -> Any:
    """JSON has no infinity."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    return None if value == math.inf else value


def _as_text(report: Report) -> str:
    states, actions = (list(map(_shown, report[key])) for key in ("state_labels", "action_labels"))
    played = [actions[action] for action in report["policy"]]
    columns = {"state": states, "gain": report["gain"], "bias": report["bias"], "action": played}
    if report["local_diameters"] != NOT_COMPUTED:
        columns["local diameter"] = report["local_diameters"]
    parts = [_summary(report), _table(columns)]
    if "given_policy" in report:
        parts.append("The given policy\n" + _table({"state": states} | report["given_policy"]))
    if "iterates" in report:
        parts.append(_iterates_as_text(states, report["iterates"], *report["iterates_gain_bounds"]))
    if "exact" in report:
        parts.append(_exact_as_text(states, actions, report["exact"]))
    return "\n\n".join(parts)


def _shown(label: Label) -> Label:
    """Text that could steer a terminal or break a row is quoted, with escapes."""
    return repr(label) if isinstance(label, str) and not label.isprintable() else label


def _summary(report: Report) -> str:
    low, high, diameter = min(report["gain"]), max(report["gain"]), report["diameter"]
    facts = {
        "optimal gain": f"{low:.9g}" if low == high else f"{low:.9g} to {high:.9g}, by state",
        "reward range": "{:.9g} to {:.9g}".format(*report["reward_range"]),
        "bias span": f"{report['bias_span']:.6g}",
        "communicating": "yes" if report["communicating"] else "no",
        "diameter": f"{diameter} (see --diameter)"
        if diameter == NOT_COMPUTED
        else f"{diameter:.6g}",
        "largest effective support": f"{max(map(max, report['effective_support'])):.6g}",
    }
    return "\n".join(
        [
            str(_shown(report["environment"])),
            *(f"  {name:27}{fact}" for name, fact in facts.items()),
        ]
    )


def _iterates_as_text(
    states: list[Label], iterates: list[list[float]], low: float, high: float
) -> str:
    title = "Value iteration" + (
        f", {SHOWN_STATES} of {len(states)} states" if len(states) > SHOWN_STATES else ""
    )
    columns = {
        f"u({label})": [row[state] for row in iterates]
        for state, label in enumerate(states[:SHOWN_STATES])
    }
    table = _table({"sweep": list(range(len(iterates)))} | columns)
    return (
        f"{title}\n{table}\nThe last sweep puts the optimal gain between {low:.9g} and {high:.9g}."
    )


def _exact_as_text(states: list[Label], actions: list[Label], exact: Report) -> str:
    title = "In fractions, with the proof of optimality checked"
    played = [actions[action] for action in exact["policy"]]
    table = _table(
        {"state": states, "action": played, "gain": exact["gain"], "bias": exact["bias"]}
    )
    return f"{title}\n  diameter  {exact['diameter']}\n\n{table}"


def _table(columns: dict[str, list[Any]]) -> str:
    from tabulate import tabulate

    rows = list(zip(*columns.values(), strict=True))
    # A label such as 1e3 or 0.10 is not to be rewritten as a number.
    texts = [place for place, entry in enumerate(rows[0]) if isinstance(entry, str)]
    text = tabulate(rows[:SHOWN_ROWS], list(columns), floatfmt=".6g", disable_numparse=texts)
    hidden = len(rows) - SHOWN_ROWS
    return f"{text}\n… and {hidden:,} more; --json gives them all" if hidden > 0 else text
