"""Regret curves for a paper. Curves differ in marker and dashes as well as in colour."""

import itertools
import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from optimist.bounds import proven
from optimist.reporting.result import CONFIDENCE, Result, mean_interval
from optimist.reporting.tables import Groups
from optimist.settings import require_at_most
from optimist_core.arrays import Flags, Integers
from optimist_core.errors import InputError
from optimist_core.options import require_known

Band = Literal["mean", "runs"]

BANDS = {
    "mean": f"{CONFIDENCE:.0%} confidence interval of the mean (Student's t, at each time)",
    "runs": "10th to 90th percentile of the runs",
}
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
"""The palette of Okabe and Ito, without its yellow."""
DASHES = ("-", (0, (5, 2)), (0, (5, 1.5, 1, 1.5)), (0, (2.5, 1.5)), (0, (8, 2)))
MARKERS = "os^DvPX*<>ph"
MAX_PANELS, COLUMNS = 36, 3
UNDATED: Any = {".pdf": {"CreationDate": None}, ".png": {}, ".svg": {"Date": None}}
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-3, 4),
    "axes.formatter.use_mathtext": True,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.hashsalt": "optimist",
    "text.usetex": False,
}
LEGEND: Any = {"handlelength": 3.5, "frameon": False}


class Look(NamedTuple):
    style: dict[str, Any]
    phase: float
    """Where its markers start, so that those of equal curves do not hide each other."""


def plot(
    groups: Groups, paths: Sequence[Path], log_x: bool, log_y: bool, band: Band, bounds: bool
) -> Figure:
    require_known("band", band, BANDS)
    for path in paths:
        require_known("figure format", path.suffix.lower(), UNDATED)
    require_at_most("the number of environments in a figure", len(groups), MAX_PANELS)
    looks = _looks(groups)
    with matplotlib.rc_context(STYLE):
        figure, panels = _panels(len(groups))
        legend: dict[str, Artist] = {name: Line2D([], [], **looks[name].style) for name in looks}
        if any(len(result.regret) > 1 for results in groups.values() for result in results):
            legend[f"Bands: {BANDS[band]}"] = Patch(color="grey", alpha=0.3, linewidth=0)
        for axes, (environment, results) in zip(panels, groups.items(), strict=True):
            axes.set(xscale="log" if log_x else "linear")
            if log_y:
                axes.set_yscale("log")
            for result in results:
                _curve(axes, result, looks[result.label], band)
                legend |= _bound(axes, result, looks[result.label]) if bounds else {}
            _label(axes, environment, results)
        _legends(figure, legend, len(looks))
        for path in paths:
            _save(figure, path)
    return figure


def _looks(groups: Groups) -> dict[str, Look]:
    labels = dict.fromkeys(result.label for results in groups.values() for result in results)
    require_at_most("the number of algorithms in a figure", len(labels), len(MARKERS))
    shared = {"linewidth": 1.2, "markersize": 4, "markerfacecolor": "white"}
    styles = zip(itertools.cycle(COLOURS), itertools.cycle(DASHES), MARKERS)
    return {
        label: Look({"color": c, "linestyle": d, "marker": m, **shared}, (n + 1) / len(labels))
        for n, (label, (c, d, m)) in enumerate(zip(labels, styles, strict=False))
    }


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    columns = 2 if count == 4 else min(count, COLUMNS)
    rows = math.ceil(count / columns)
    size = (4.5, 3) if count == 1 else (7, 2.3 * rows)
    figure = Figure(size, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)]


def _curve(axes: Axes, result: Result, look: Look, band: Band) -> None:
    times, mean = result.times, result.regret.mean(axis=0)
    along = np.log(times) if axes.get_xscale() == "log" else times
    spots = np.interp((np.arange(5) + look.phase) / 5, (0, 1), (along[0], along[-1]))
    marked = np.unique(np.searchsorted(along, spots).clip(max=len(times) - 1)).tolist()
    shown = _visible(axes, times) & ((mean > 0) | (axes.get_yscale() != "log"))
    axes.plot(times, np.where(shown, mean, np.nan), markevery=marked, **look.style)
    if len(result.regret) > 1:
        spread = np.percentile(result.regret, [10, 90], axis=0)
        low, high = mean_interval(result.regret) if band == "mean" else spread
        axes.fill_between(times, low, high, shown, color=look.style["color"], alpha=0.2, lw=0)


def _visible(axes: Axes, times: Integers) -> Flags:
    """The first steps take no width in linear time, yet would stretch a log axis of regret."""
    stretching = (axes.get_xscale(), axes.get_yscale()) == ("linear", "log")
    return np.asarray(times >= stretching * (times[-1] // 100))


def _bound(axes: Axes, result: Result, look: Look) -> dict[str, Artist]:
    mdp, delta = result.mdp, result.settings.delta
    if mdp is None or (bound := proven(result.algorithm, mdp, result.times, delta)) is None:
        return {}
    style: Any = look.style | {"linestyle": (0, (1, 2)), "markerfacecolor": look.style["color"]}
    values = np.where(_visible(axes, result.times), bound.values, np.nan)
    return {bound.label: axes.plot(result.times, values, markevery=[-1], **style)[0]}


def _label(axes: Axes, environment: str, results: Sequence[Result]) -> None:
    fewest, most = (pick(len(result.regret) for result in results) for pick in (min, max))
    count = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    axes.set_title(_wrapped(environment, 30), parse_math=False)
    axes.set_xlabel("time step")
    axes.set_ylabel("regret of one run" if most == 1 else f"mean regret of {count} runs")
    axes.grid(linewidth=0.3, alpha=0.5)


def _legends(figure: Figure, entries: dict[str, Artist], curves: int) -> None:
    """The curves side by side above the panels, and what needs a sentence below them."""
    listed, letters = list(entries.items()), int(figure.get_figwidth() * 15)
    parts: Any = {"outside upper center": listed[:curves], "outside lower center": listed[curves:]}
    for place, part in parts.items():
        if not part:
            continue
        texts = [_wrapped(text, letters - 8) for text, _ in part]
        columns = max(1, letters // (max(map(len, texts)) + 9))
        handles = [handle for _, handle in part]
        legend = figure.legend(handles, texts, loc=place, ncols=columns, **LEGEND)
        for text in legend.get_texts():
            text.set_parse_math(False)
        height = legend.get_window_extent().height / figure.dpi
        figure.set_figheight(figure.get_figheight() + height)


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, max_lines=3, placeholder=" …")


def _save(figure: Figure, path: Path) -> None:
    try:
        figure.savefig(path, dpi=200, metadata=UNDATED[path.suffix.lower()])
    except OSError as error:
        raise InputError(f"cannot write the figure {str(path)!r}: {error.strerror}") from None
