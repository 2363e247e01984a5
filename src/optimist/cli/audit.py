"""`optimist audit`."""

import json
from dataclasses import asdict
from typing import Any

import click

from optimist.cli import shared
from optimist_core.errors import InputError

STATUS = {"consistent": 0, "faulty": 1, "inconclusive": 3}


@click.command("audit")
@click.argument("trace")
@click.option("--algorithm", required=True, help="What it is meant to be, such as ucrl2.")
@click.option("--states", metavar="S", required=True, help="The number that the learner was told.")
@click.option("--actions", metavar="A", required=True, help="Likewise.")
@click.option("--delta", metavar="D", default="0.05", help="The learner's confidence parameter.")
@click.option(
    "--horizon", metavar="T", help="The learner's horizon.  [default: the trace's length]"
)
@click.option("--reward-range", metavar="LOW HIGH", type=float, nargs=2, help="[default: 0 1]")
@click.option("--available", metavar="FILE", help="A JSON table [S][A] of true and false.")
@click.option("--colouring", metavar="FILE", help="JSON with colours, neighbours and support.")
@click.option("--holder", metavar="L ALPHA", type=float, nargs=2, help="For uccrl.")
@click.option(
    "--env",
    "model",
    metavar="ENV",
    help="A model that gives the range, actions, colouring and known rewards.",
)
@shared.json
@shared.quiet
@click.pass_context
def command(
    context: click.Context,
    /,
    trace: str,
    algorithm: str,
    available: str | None,
    colouring: str | None,
    as_json: bool,
    quiet: bool,
    **options: Any,
) -> None:
    """Find the first step of TRACE that the algorithm could not have taken.

    TRACE is a table with the columns state, action, reward and, if known, episode.
    Exit status: 0 consistent, 1 faulty, 2 bad input, 3 inconclusive.
    """
    from optimist import audit

    with shared.notices(quiet):
        report = audit.trace(
            trace,
            algorithm if colouring is None else _coloured(algorithm, colouring),
            available=None if available is None else _read_json(available),
            progress=not quiet,
            **options,
        )
    click.echo(json.dumps({"verdict": report.verdict, **asdict(report)}) if as_json else report)
    context.exit(STATUS[report.verdict])


def _coloured(algorithm: str, path: str) -> object:
    from optimist.names import as_algorithm
    from optimist_core.colouring import Colouring

    chosen, tables = as_algorithm(algorithm), _read_json(path)
    if not chosen.pools_samples:
        raise InputError(f"{chosen.name} does not pool samples, so it takes no colouring")
    keys = set(tables) if isinstance(tables, dict) else set()
    if not {"colours"} <= keys <= {"colours", "neighbours", "support"}:
        raise InputError(
            f"{path}: a colouring should have colours, and perhaps neighbours and support, "
            f"got {tables!r:.60}"
        )
    return chosen.model_copy(update={"colouring": Colouring(**tables)})


def _read_json(path: str) -> Any:
    from optimist.io.paths import reading

    with reading(path) as file:
        try:
            return json.loads(file.read_bytes())
        except (ValueError, RecursionError) as error:
            raise InputError(f"should be JSON: {error}") from None
