"""Rows and notes in each format. A label stays text, unless the user asks for its maths."""

import csv
import html
import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from tabulate import tabulate

Format = Literal["text", "markdown", "csv", "latex"]

MATHS = re.compile(r"(\$[^$]+\$)")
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
        "±": r"$\pm$",
        "≥": r"$\geq$",
        "−": "$-$",
    }
)
ESCAPES: dict[str, Callable[[str], str]] = {
    "text": str,
    "html": html.escape,
    "latex": lambda text: text.translate(LATEX_ESCAPES),
    "markdown": lambda text: re.sub(
        r"[\\`*_\[\]<>|&~$#@]|:(?=\w+:|//)|(?<=www)\.", r"\\\g<0>", text
    ),
}
BOLD = {
    "text": "* {}",
    "html": "<b>{}</b>",
    "latex": r"{{\bfseries\boldmath {}}}",
    "markdown": "**{}**",
}


class Numbers(str):
    """A cell of numbers that we wrote, which needs no escaping."""


class Bold(Numbers):
    """Such a cell, set in bold."""


def escaped(text: str, format: str, maths: bool = False) -> str:
    """With `maths`, what stands between two dollar signs is left as it is."""
    parts = MATHS.split(text) if maths else [text]
    return "".join(part if n % 2 else ESCAPES[format](part) for n, part in enumerate(parts))


def written(
    format: str, rows: Sequence[Sequence[str]], notes: Iterable[str] = (), maths: bool = False
) -> str:
    """A table whose first row is its header, with its notes below. LaTeX needs booktabs."""
    head, *body = ([_cell(cell, format, maths) for cell in row] for row in rows)
    sides = ["right" if isinstance(cell, Numbers) else "left" for cell in rows[-1]]
    notes = [_note(note, format, maths) for note in notes]
    if format == "latex":
        header, *lines = (" & ".join(row) + r" \\" for row in [head, *body])
        begin = rf"\begin{{tabular}}{{{''.join(side[0] for side in sides)}}}"
        table = [begin, r"\toprule", header, r"\midrule", *lines, r"\bottomrule", r"\end{tabular}"]
        return "\n".join(table + notes)
    style = {"text": "simple", "markdown": "pipe", "html": "unsafehtml"}[format]
    drawn = str(tabulate(body, head, style, disable_numparse=True, colalign=sides))
    return "\n\n".join(
        filter(None, [drawn, ("\n\n" if format == "markdown" else "\n").join(notes)])
    )


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """Numbers have all their digits. Text that a spreadsheet would run gets a leading '."""

    def field(value: object) -> object:
        if isinstance(value, str):
            # After a semicolon too, where other regional settings start a field.
            return re.sub(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", value)
        return None if isinstance(value, float) and math.isnan(value) else value

    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(field, row) for row in rows)
    return text.getvalue().removesuffix("\n")


def _cell(cell: str, format: str, maths: bool) -> str:
    if not isinstance(cell, Numbers):
        return escaped(cell, format, maths)
    text = re.sub(r"-(?=\d)", "$-$", cell).replace("±", r"$\pm$") if format == "latex" else cell
    return BOLD[format].format(text) if isinstance(cell, Bold) else text


def _note(note: str, format: str, maths: bool) -> str:
    frame = {"latex": r"\par{{\footnotesize {}\par}}", "html": "<p>{}</p>"}.get(format, "{}")
    # A note may join two labels, whose lone dollar signs would pair up.
    return frame.format(escaped(note, format, maths and note.count("$") % 2 == 0))
