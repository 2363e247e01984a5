"""Print speed tables: `python -m fast.benchmarks [TABLE]...`, on a quiet machine."""

import inspect

import click
from tabulate import tabulate

from . import commands, leaps, learners, models, own_learners, stepwise
from .clock import draw

TABLES = {
    name: table
    for module in (learners, leaps, own_learners, stepwise, models, commands)
    for name, table in vars(module).items()
    if inspect.isgeneratorfunction(table)
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(TABLES)))
def main(names: list[str]) -> None:
    print(f"One draw takes {draw() * 1e9:.2f} ns.")
    for name in names or TABLES:
        print(f"\n{name}: {inspect.getdoc(TABLES[name])}\n", flush=True)
        print(tabulate(TABLES[name](), "firstrow", "github", floatfmt=",.2f"), flush=True)


if __name__ == "__main__":
    main()
