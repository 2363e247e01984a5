"""`optimist verify`."""

import os
from pathlib import Path

import click

from optimist.cli import shared
from optimist_core.errors import InputError


@click.command("verify")
@click.option("--full", is_flag=True, help="Use many more cases, and run the longer checks too.")
@click.option("--only", metavar="TEXT", default="", help="Only claims whose name contains TEXT.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Seed of the generated cases.")
@shared.json
@click.option(
    "--save",
    "files",
    type=click.Path(dir_okay=False, readable=False, writable=True, path_type=Path),
    multiple=True,
    help="Also write the table, with versions and seed, to this .md or .json file. Repeatable.",
)
@click.pass_context
def command(
    context: click.Context, full: bool, only: str, seed: int, as_json: bool, files: tuple[Path, ...]
) -> None:
    """Check each claim and print its evidence. Exits with 1 if one fails."""
    from optimist_verification import report
    from optimist_verification.claim import Effort
    from optimist_verification.verify import verify

    for file in files:
        if file.suffix.lower() not in report.FORMATS:
            raise InputError(f"--save should end in .md or .json, got {str(file)!r}")
        if not (os.path.isdir(file.parent) and os.access(file.parent, os.W_OK)):
            raise InputError(f"--save needs a folder that can be written to, got {str(file)!r}")
    effort = Effort(full, seed)
    verdicts = verify(effort, only, progress=True)
    click.echo(report.as_json(verdicts, effort, only) if as_json else report.as_text(verdicts))
    for file in files:
        text = report.FORMATS[file.suffix.lower()](verdicts, effort, only)
        try:
            file.write_text(text + "\n", encoding="utf-8")
        except OSError as error:
            raise InputError(f"cannot write {str(file)!r}: {error.strerror}") from error
    context.exit(0 if all(verdict.passed for verdict in verdicts) else 1)
