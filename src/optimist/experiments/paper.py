"""The experiments of the UCRL3 paper, and a table of its regrets beside ours."""

from typing import Any

from optimist.reporting.markup import Numbers, written
from optimist.reporting.result import Result
from optimist.reporting.results import Results
from optimist_verification.published import AUTHORS_UCRL3, BASELINES, UCRL3_PAPER

ALGORITHMS = (*BASELINES, AUTHORS_UCRL3, "ucrl3:form=printed", "ucrl3")
READING = (
    "Ours is the mean regret ± the half-width of its 95% interval. The paper's is a mean of 50 "
    "runs, read from its figures. Its one UCRL3 curve stands beside all three forms."
)


def grid() -> dict[str, Any]:
    """The arguments of `experiment`."""
    return {
        "algorithms": {name: name for name in ALGORITHMS},
        "environments": {figure.label: figure.model for figure in UCRL3_PAPER},
        "horizon": {figure.label: figure.horizon for figure in UCRL3_PAPER},
        "runs": 50,
        "delta": 0.05,
    }


def side_by_side(results: Results) -> str:
    """A Markdown table with a row for each result of `grid`."""
    header = ["model", "steps", "algorithm", "paper", "ours", "ours/paper"]
    caveats = {f"{one.label}: {caveat}.": None for one in results for caveat in one.caveats}
    missing = [f"{case}." for case in results.missing]
    return written("markdown", [header, *map(_row, results)], [READING, *caveats, *missing])


def _row(result: Result) -> list[str]:
    figure = next(one for one in UCRL3_PAPER if one.label == result.environment)
    published = figure.regrets.get(result.label, figure.regrets[AUTHORS_UCRL3])
    mean, interval = float(result.final("regret").mean()), result.regret_interval()
    ours = f"{mean:,.0f}" + (f" ± {interval[1] - mean:,.0f}" if interval else "")
    numbers = map(Numbers, (f"{published:,}", ours, f"{mean / published:.2f}"))
    return [figure.label, Numbers(f"{figure.horizon:,}"), result.label, *numbers]
