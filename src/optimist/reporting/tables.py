"""Results as tables. In every format a label stays text."""

import csv
import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from tabulate import tabulate

from optimist.names import counted
from optimist.reporting.result import Missing, Result
from optimist.reward_ranges import shown
from optimist_core.rounding import upper_bound_text

Format = Literal["text", "markdown", "csv", "latex"]
Groups = Mapping[str, Sequence[Result]]
"""The results of each environment."""
Cases = Sequence[Result | Missing]

HEADERS = ("algorithm", "mean regret", "95% confidence interval", "mean pseudo-regret", "episodes")
PAPER_HEADERS = ("environment", "horizon", "algorithm", "runs", *HEADERS[1:3])
PAPER_ALIGNMENT = ("left", "right", "left", "right", "right", "right")
INTERVALS = "Intervals are for the mean regret at the horizon (Student's t over the runs)."
NO_INTERVAL = "One run gives no confidence interval."
CSV_COLUMNS = (
    *("environment", "horizon", "algorithm", "runs"),
    *("mean_regret", "mean_regret_95_low", "mean_regret_95_high", "mean_pseudo_regret"),
    *("notes", "reward_range_low", "reward_range_high"),
)

LATEX_ESCAPES = str.maketrans(
    {symbol: f"\\{symbol}" for symbol in "&%$#_{}"}
    | {symbol: f"{{{symbol}}}" for symbol in "[]*"}  # these would join the \\ of the row before
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "-": "-{}",
    }
)


def as_text(cases: Cases) -> str:
    """One table for each environment, for a terminal."""
    tables = [regret_table(*group) for group in by_environment(cases).items()]
    return "\n\n".join([*tables, *(f"{case}." for case in cases if isinstance(case, Missing))])


def regret_table(environment: str, results: Sequence[Result]) -> str:
    """For results that share their model and settings."""
    settings = max((result.settings for result in results), key=lambda settings: settings.runs)
    runs = counted(settings.runs, "run")
    title = (
        f"{environment}: optimal gain {results[0].optimal_gain:.6g}, "
        f"reward range {shown(results[0].reward_range)}, horizon {settings.horizon:,}, "
        f"{runs}, seed {settings.seed}, delta {settings.delta:g}, {settings.engine} engine"
    )
    alignment = ("left", "right", "right", "right", "right")
    table = tabulate(map(_row, results), HEADERS, disable_numparse=True, colalign=alignment)
    notes = [f"{result.label}: {note}" for result in results for note in _notes(result)]
    if advice := results[0].range_advice:
        notes.append(f"Note: {advice}.")
    method = NO_INTERVAL if settings.runs == 1 else INTERVALS
    return "\n".join([title, "", table, "", method, *notes])


def as_markdown(cases: Cases) -> str:
    """One table, with its notes below it."""

    def escape(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$#@]|:(?=\w+:|//)|(?<=www)\.", r"\\\g<0>", text)

    rows = _paper_rows(cases, escape, str)
    table = tabulate(rows, PAPER_HEADERS, "pipe", disable_numparse=True, colalign=PAPER_ALIGNMENT)
    return "\n\n".join([table, *map(escape, _paper_notes(cases))])


def as_latex(cases: Cases) -> str:
    """Needs the booktabs package."""

    def escape(text: str) -> str:
        return text.translate(LATEX_ESCAPES)

    rows = _paper_rows(cases, escape, lambda number: re.sub(r"-(?=\d)", "$-$", number))
    head, *body = (" & ".join(row) + r" \\" for row in [list(map(escape, PAPER_HEADERS)), *rows])
    begin = rf"\begin{{tabular}}{{{''.join(side[0] for side in PAPER_ALIGNMENT)}}}"
    table = [begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    notes = [rf"\par{{\footnotesize {escape(note)}\par}}" for note in _paper_notes(cases)]
    return "\n".join(table + notes)


def as_csv(cases: Cases) -> str:
    """Numbers have all their digits. Text that a spreadsheet would run gets a leading '."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([CSV_COLUMNS, *map(_csv_row, cases)])
    return text.getvalue().removesuffix("\n")


WRITERS: dict[str, Callable[[Cases], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "csv": as_csv,
    "latex": as_latex,
}


def by_environment(cases: Cases) -> dict[str, list[Result]]:
    """The results of each environment, without the missing ones."""
    groups: dict[str, list[Result]] = {}
    for case in cases:
        if isinstance(case, Result):
            groups.setdefault(case.environment, []).append(case)
    return groups


def _csv_row(case: Result | Missing) -> list[object]:
    def inert(text: str) -> str:
        # After a semicolon too, where a spreadsheet with other regional settings starts a field.
        return re.sub(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", text)

    named = [inert(case.environment), case.settings.horizon, inert(case.label)]
    if isinstance(case, Missing):
        return [*named, 0, *[None] * 4, inert(case.reason), None, None]
    regret, pseudo = (float(values[:, -1].mean()) for values in (case.regret, case.pseudo_regret))
    low, high = case.regret_interval() or (None, None)
    figures = [case.settings.runs, regret, low, high, None if math.isnan(pseudo) else pseudo]
    notes = "; ".join(filter(None, [*_notes(case), case.range_advice]))
    return [*named, *figures, inert(notes), *case.reward_range]


def _paper_rows(
    cases: Cases, text: Callable[[str], str], number: Callable[[str], str]
) -> list[list[str]]:
    rows = []
    for case in cases:
        figures = ["0", "-", "-"]
        if isinstance(case, Result):
            figures = [f"{case.settings.runs:,}", *map(number, _row(case)[1:3])]
        horizon = f"{case.settings.horizon:,}"
        rows.append([text(case.environment), horizon, text(case.label), *figures])
    return rows


def _paper_notes(cases: Cases) -> list[str]:
    results = [case for case in cases if isinstance(case, Result)]
    methods = {NO_INTERVAL if result.settings.runs == 1 else INTERVALS for result in results}
    notes = [
        f"Note on {case.label} in {case.environment}: {note}."
        for case in cases
        for note in (_notes(case) if isinstance(case, Result) else [case.reason])
    ]
    return [*sorted(methods), *range_notes(results), *notes]


def range_notes(results: Sequence[Result]) -> list[str]:
    """Sentences on the reward ranges that learners were told."""
    first = {environment: group[0] for environment, group in by_environment(results).items()}
    ranges = {environment: shown(result.reward_range) for environment, result in first.items()}
    distinct = set(ranges.values())
    listed = distinct if len(distinct) == 1 else [f"{r} in {label}" for label, r in ranges.items()]
    told = [f"Learners were told the reward range {'; '.join(listed)}."] if listed else []
    advice = {environment: result.range_advice for environment, result in first.items()}
    return told + [f"Note on {label}: {text}." for label, text in advice.items() if text]


def _row(result: Result) -> list[str]:
    interval = result.regret_interval()
    return [
        result.label,
        _number(result.regret[:, -1].mean()),
        f"[{_number(interval[0])}, {_number(interval[1])}]" if interval else "-",
        _number(result.pseudo_regret[:, -1].mean()),
        f"{result.episodes.mean():,.0f}" if result.episodes.any() else "-",
    ]


def _notes(result: Result) -> list[str]:
    notes = list(result.caveats)
    if handovers := result.handovers.sum():
        notes.append(f"plain EVI took over from EVI-NOSS in {handovers:,} episodes")
    if (shortfall := result.certified_shortfall) is not None:
        notes.append(
            f"the plans of all {result.episodes.sum():,} episodes are certified to be within "
            f"{upper_bound_text(shortfall)} a step of their optimistic gain"
        )
    return notes


def _number(value: float) -> str:
    """One decimal, or four significant digits if that is more."""
    if math.isnan(value):
        return "-"
    if not 1e-3 <= abs(value) < 1e15:
        return f"{value:.4g}"
    return f"{value:,.{max(1, 3 - math.floor(math.log10(abs(value))))}f}"
