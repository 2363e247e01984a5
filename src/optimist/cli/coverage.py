"""`optimist coverage`."""

import json
from dataclasses import asdict
from typing import Any

import click

from optimist.cli import shared

STATUS = {"covers": 0, "fails": 1, "inconclusive": 3}


@click.command("coverage")
@click.argument("algorithm")
@click.option("--env", "mdp", metavar="ENV", help="The model.  [default: three small ones]")
@click.option("--horizon", metavar="T", default="2000", help="Steps in each run.")
@click.option("--runs", metavar="N", default="1000", help="Runs on each model.")
@click.option("--seed", metavar="N", default="0", help="Run i depends on the seed and i alone.")
@click.option("--delta", metavar="D", default="0.05", help="The chance that the sets may fail.")
@shared.reward_range
@shared.json
@click.pass_context
def command(context: click.Context, /, as_json: bool, **options: Any) -> None:
    """Count how often an algorithm's confidence sets lose the true model.

    ALGORITHM is a name, or a radius of your own as in mine.py:tight. Exits with 1 if the sets fail
    more often than delta, and with 3 if the runs cannot tell.
    """
    from optimist.custom.coverage import check_coverage

    coverage = check_coverage(**options)
    click.echo(json.dumps(asdict(coverage)) if as_json else coverage)
    context.exit(STATUS[coverage.verdict])
