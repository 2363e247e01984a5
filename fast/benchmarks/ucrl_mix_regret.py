"""The regret tables of docs/ucrl-mix.md: python -m fast.benchmarks.ucrl_mix_regret"""

from typing import Any

import click
import numpy as np
from scipy import stats
from tabulate import tabulate

import optimist
from optimist_core.arrays import Floats

RIVALS = ("ucrl3", "ucrl3:planner=evi")
NAMED = {
    "riverswim:states=6": 10**5,
    "riverswim:states=6,variant=bourel": 10**5,
    "riverswim:states=25": 3 * 10**6,
    "riverswim:states=25,variant=bourel": 3 * 10**6,
    "four-room": 3 * 10**6,
    "two-room": 3 * 10**6,
    "garnet:states=100": 3 * 10**6,
}


def held_out() -> dict[str, int]:
    """Twenty Garnets, from sparse to dense, that played no part in the design."""
    rng, models = np.random.default_rng(1), {}
    for seed in range(101, 121):
        states = round(5 * 20 ** rng.random())
        actions, branching = rng.integers(2, 6), rng.integers(2, min(states, 10) + 1)
        name = f"garnet:states={states},actions={actions},branching={branching},seed={seed}"
        models[name] = 10**6
    return models


def with_bernoulli_rewards(models: dict[str, int]) -> dict[str, int]:
    return {f"{name}{',' if ':' in name else ':'}noise=bernoulli": T for name, T in models.items()}


def mean_regret(regrets: Floats) -> str:
    low, high = stats.ttest_1samp(regrets, 0).confidence_interval()
    return f"{regrets.mean():,.0f} ± {(high - low) / 2:,.0f}"


def ratio(ours: Floats, theirs: Floats) -> str:
    """The geometric mean over models of the ratio of mean regrets, for regrets [models, runs].

    Run i has the same random stream everywhere, so the bootstrap resamples whole columns.
    """

    def of(runs: Any) -> float:
        return float(stats.gmean(ours[:, runs].mean(axis=1) / theirs[:, runs].mean(axis=1)))

    runs = np.arange(ours.shape[1])
    low, high = stats.bootstrap([runs], of, method="percentile", rng=0).confidence_interval
    return f"{of(runs):.3f} ({low:.3f} to {high:.3f})"


def table(models: dict[str, int], runs: int, jobs: int | None) -> str:
    rows, ours, theirs = [], [], []
    for name, horizon in models.items():
        regret = {
            algorithm: optimist.run(algorithm, name, horizon, runs, jobs=jobs).regret[:, -1]
            for algorithm in ("ucrl-mix", *RIVALS)
        }
        ours.append(regret["ucrl-mix"])
        theirs.append(min((regret[rival] for rival in RIVALS), key=np.mean))
        its_ratio = ratio(ours[-1][np.newaxis], theirs[-1][np.newaxis])
        rows.append(
            [name, f"{horizon:,}", mean_regret(ours[-1]), mean_regret(theirs[-1]), its_ratio]
        )
    rows.append(["geometric mean", "", "", "", ratio(np.array(ours), np.array(theirs))])
    return tabulate(rows, ["model", "T", "ucrl-mix", "ucrl3", "ratio"], "github")


@click.command()
@click.option("--runs", default=50, type=click.IntRange(2))
@click.option("--jobs", type=click.IntRange(1))
@click.option("--only-leaky", is_flag=True)
def main(runs: int, jobs: int | None, only_leaky: bool) -> None:
    leaky = {f"leaky:states={states}": 2 * 10**7 for states in (30, 100, 300)}
    click.echo(table(leaky, runs, jobs) + "\n")
    for models in () if only_leaky else (NAMED, held_out()):
        for rewarded in (models, with_bernoulli_rewards(models)):
            click.echo(table(rewarded, runs, jobs) + "\n")


if __name__ == "__main__":
    main()
