"""What all figures share: style, panels, labels, legends and files."""

import contextlib
import io
import itertools
import logging
import math
import os
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.rcsetup import cycler
from matplotlib.ticker import EngFormatter

from optimist.reporting.markup import MATHS, escaped
from optimist.settings import require_at_most
from optimist_core.errors import InputError
from optimist_core.options import require_known

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
"""The palette of Okabe and Ito, without its yellow."""
DASHES = ("-", (0, (5, 2)), (0, (5, 1.5, 1, 1.5)), (0, (2.5, 1.5)), (0, (8, 2)))
MARKERS = "os^DvPX*<>ph"
MAX_PANELS, COLUMNS, MAX_INCHES = 36, 3, 50
UNDATED: Any = {".pdf": {"CreationDate": None}, ".png": {}, ".svg": {"Date": None}}
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.linewidth": 0.3,
    "grid.alpha": 0.5,
    "legend.frameon": False,
    "legend.handlelength": 3,
    "legend.columnspacing": 1.2,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "lines.markerfacecolor": "white",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "ps.fonttype": 42,
    "savefig.dpi": 200,
    "svg.hashsalt": "optimist",
}


def _styled() -> contextlib.AbstractContextManager[None]:
    """Our style, for each setting that the user has left at matplotlib's default."""
    now, default = matplotlib.rcParams, matplotlib.rcParamsDefault
    return matplotlib.rc_context({k: value for k, value in STYLE.items() if now[k] == default[k]})


class PaperFigure(Figure):
    """Keeps its style when it is saved later, and shows itself in a notebook without pyplot."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with _styled():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=240)
        return image.getvalue(), {"width": round(120 * self.get_figwidth())}


@dataclass
class Canvas:
    """Where a figure is drawn and saved."""

    paths: Sequence[str | os.PathLike[str]]
    ax: Axes | Sequence[Axes] | None
    size: tuple[float, float] | None
    maths: bool
    legend: dict[str, Artist] = field(default_factory=dict)
    figure: Figure = field(init=False)

    @contextlib.contextmanager
    def panels(self, titles: Sequence[str], titled: bool = False) -> Iterator[list[Axes]]:
        """One for each title, to draw in. The legend is added and the files are written after."""
        for path in self.paths:
            require_known("figure format", Path(path).suffix.lower(), UNDATED)
        require_at_most("the number of environments in a figure", len(titles), MAX_PANELS)
        with _styled():
            panels = self._new(len(titles)) if self.ax is None else self._given(len(titles))
            for axes, title in zip(panels, titles, strict=True):
                if titled or len(titles) > 1:
                    letters = _letters(axes.get_position().width * self.figure.get_figwidth())
                    axes.set_title(self.text(title, letters), parse_math=self.maths)
            yield panels
            self._add_legend(panels)
            for path in map(Path, self.paths):
                self._save(path)

    def text(self, label: str, width: int = 60) -> str:
        """The label as matplotlib must be given it, in lines of at most `width` letters."""
        maths = self.maths and bool(MATHS.search(label))
        if not maths:
            label = _wrapped(label, max(width, 16))
        if matplotlib.rcParams["text.usetex"]:
            return escaped(label, "latex", maths)
        if not maths:
            return label
        try:
            MathTextParser("path").parse(label)
        except ValueError as error:
            reason = str(error).splitlines()[-1]
            raise InputError(f"cannot set the maths in {label!r}: {reason}") from None
        return label

    def _new(self, count: int) -> list[Axes]:
        chosen = matplotlib.rcParams["figure.figsize"]
        if self.size is None and chosen != matplotlib.rcParamsDefault["figure.figsize"]:
            self.size = tuple(chosen)
        if self.size is not None and not (
            np.shape(self.size) == (2,) and all(1 <= side <= MAX_INCHES for side in self.size)
        ):
            raise InputError(
                f"size should be a width and a height of 1 to {MAX_INCHES} inches, got {self.size}"
            )
        columns = 2 if count == 4 else min(count, COLUMNS)
        if self.size is not None:  # panels as near to 4:3 as that size allows
            shape = self.size[0] / self.size[1] * 3 / 4
            columns = min(
                range(1, count + 1), key=lambda c: abs(math.log(shape * -(-count // c) / c))
            )
        rows = math.ceil(count / columns)
        size = self.size or ((4.5, 3) if count == 1 else (7, 2.3 * rows))
        self.figure = PaperFigure(size, layout="constrained")
        return [self.figure.add_subplot(rows, columns, n + 1) for n in range(count)]

    def _given(self, count: int) -> list[Axes]:
        panels = list(np.ravel(np.asarray(self.ax, object)))
        if len(panels) != count or not all(isinstance(axes, Axes) for axes in panels):
            raise InputError(
                f"ax should be {count} matplotlib Axes, one for each panel, got {self.ax!r}"
            )
        if self.size is not None:
            raise InputError("size is for a new figure, so give either ax or size")
        self.figure = panels[0].get_figure(root=True)
        return panels

    def _add_legend(self, panels: Sequence[Axes]) -> None:
        if not self.legend:
            return
        letters, handles = _letters(self.figure.get_figwidth()), list(self.legend.values())
        if self.ax is not None:
            letters = int(letters * panels[0].get_position().width)
        texts = [self.text(label, letters - 8) for label in self.legend]
        if self.ax is not None:
            legend = panels[0].legend(handles, texts)
        else:
            columns = max(1, letters // (max(map(len, texts)) + 8))
            legend = self.figure.legend(handles, texts, loc="outside upper center", ncols=columns)
        for text in legend.get_texts():
            text.set_parse_math(self.maths)
        if self.ax is None and self.size is None:
            height = legend.get_window_extent().height / self.figure.dpi
            self.figure.set_figheight(self.figure.get_figheight() + height)

    def _save(self, path: Path) -> None:
        try:
            self.figure.savefig(path, metadata=UNDATED[path.suffix.lower()])
        except OSError as error:
            raise InputError(f"cannot write the figure {str(path)!r}: {error.strerror}") from None


def styles(labels: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Curves differ in marker and dashes as well as in colour. The user's cycle comes first."""
    distinct = dict.fromkeys(labels)
    require_at_most("the number of algorithms in a figure", len(distinct), len(MARKERS))
    cycles = map(
        itertools.cycle, (COLOURS, DASHES, MARKERS, matplotlib.rcParams["axes.prop_cycle"])
    )
    return {
        label: {"color": colour, "linestyle": dashes, "marker": marker} | chosen
        for label, colour, dashes, marker, chosen in zip(distinct, *cycles, strict=False)
    }


def report_caption(caption: str) -> None:
    """The figure holds no caption, so what one must say is logged."""
    logging.getLogger(__name__).info("For the caption: %s", caption)


def _wrapped(label: str, width: int) -> str:
    """A name with options may break after a colon or a comma."""
    spaced = re.sub(r"(?<=[:,])(?=[^\W\d])", "\0 ", label)
    lines = textwrap.fill(spaced, width, max_lines=4, placeholder=" …")
    return lines.replace("\0 ", "").replace("\0", "")


def shorten_numbers(axis: Axis) -> None:
    """Write 200k, since a common factor beside the axis would run into its label."""
    limits: Final = "axes.formatter.limits"
    if matplotlib.rcParams[limits] == matplotlib.rcParamsDefault[limits]:
        axis.set_major_formatter(_short_number)


def _short_number(value: float, position: float) -> str:
    prefixed = EngFormatter(sep="")
    return prefixed(value) if abs(value) >= 1000 else prefixed.fix_minus(f"{round(value, 14):zg}")


def _letters(inches: float) -> int:
    return int(inches * 128 / matplotlib.rcParams["font.size"])
