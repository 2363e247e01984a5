"""The commands that read a results folder: `table`, `plot`, `methods` and `rerun`."""

import json
from dataclasses import asdict
from typing import Any

import click

from optimist.cli import shared

folder_argument = click.argument("folder", metavar="DIR")


@click.command()
@folder_argument
@click.option("--format", metavar="markdown|csv|latex|text", default="markdown", help="The format.")
def table(folder: str, format: Any) -> None:
    """Print the final regrets of a results folder, with their uncertainty."""
    from optimist.storage.reading import load

    click.echo(load(folder).table(format))


@click.command()
@folder_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--log-x", is_flag=True, help="A logarithmic axis of time.")
@click.option("--log-y", is_flag=True, help="A logarithmic axis of regret.")
@click.option(
    "--band",
    metavar="mean|runs",
    default="mean",
    help="Shade the 95% interval of the mean, or the 10th to 90th percentile of the runs.",
)
@click.option("--bounds", is_flag=True, help="Add the regret bounds that have known constants.")
def plot(folder: str, files: tuple[str, ...], **options: Any) -> None:
    """Draw the regret curves of a results folder, as PDF, PNG or SVG."""
    from optimist.storage.reading import load

    load(folder).plot(*files, **options)


@click.command()
@folder_argument
def methods(folder: str) -> None:
    """Print the methods paragraph of a results folder."""
    from optimist.storage import methods

    click.echo(methods.methods(folder))


@click.command()
@folder_argument
@click.option("--runs", metavar="N", default="2", help="Runs of each algorithm on each model.")
@click.option(
    "--learner",
    "learners",
    metavar="FILE.py:NAME",
    multiple=True,
    help="The code of an algorithm of your own, which a folder does not hold. May be repeated.",
)
@shared.jobs
@shared.json
@shared.quiet
def rerun(as_json: bool, quiet: bool, **options: Any) -> None:
    """Play part of a results folder again and confirm its numbers.

    Exits with 1 if a number differs, and otherwise with 3 if something could not be checked.
    """
    from optimist.experiments import rerunning

    report = rerunning.rerun(**options, progress=not quiet)
    click.echo(json.dumps({"confirmed": report.confirmed, **asdict(report)}) if as_json else report)
    differs = any(case.difference for case in report.comparisons)
    click.get_current_context().exit(0 if report.confirmed else 1 if differs else 3)
