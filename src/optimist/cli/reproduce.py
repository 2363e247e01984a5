"""`optimist reproduce`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from optimist.cli import shared
from optimist.cli.run import run_grid

if TYPE_CHECKING:
    from optimist.reporting.results import Results

GRID = Path(__file__).with_name("ucrl3-talk.toml")


@click.command("reproduce")
@click.option("--out", metavar="DIR", default="ucrl3-talk", help="For the results and the figure.")
@click.option("--runs", metavar="N", help="Fewer or more runs than the usual number.")
@shared.jobs
@shared.scheduler
@shared.quiet
def command(out: str, runs: str | None, quiet: bool, **options: Any) -> None:
    """Run the experiments of the UCRL3 talk, and draw DIR/regret.pdf and DIR/regret.png.

    UCRL3, UCRL2, KL-UCRL, UCRL2B and PSRL play two RiverSwims, a Garnet and two gridworlds. This
    takes some minutes, and resumes if it is stopped.
    """
    from optimist.experiments.grids import read_grid

    options |= read_grid(GRID) | {"out": out} | ({} if runs is None else {"runs": runs})

    def show(results: "Results") -> None:
        click.echo(results.table("markdown"))
        if results:
            results.plot(Path(out, "regret.pdf"), Path(out, "regret.png"), log_y=True)

    run_grid(options, show, quiet)
