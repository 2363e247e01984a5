"""HTML tables for notebooks. Every cell is escaped, as labels come from the user's files."""

import html
from collections.abc import Iterable, Sequence

MAX_ROWS = 20


def summary(title: str, header: Sequence[str], rows: Iterable[Sequence[object]], total: int) -> str:
    """A title above the first rows of a table that has `total` of them."""
    body = [_row("td", row) for row, _ in zip(rows, range(MAX_ROWS), strict=False)]
    table = f"<table>{_row('th', header)}{''.join(body)}</table>" if body else ""
    rest = f"<p>The first {len(body)} of {total:,} rows.</p>" if total > len(body) else ""
    # These classes keep a notebook from reading dollar signs as maths.
    opening = '<div class="tex2jax_ignore mathjax_ignore">'
    return f"{opening}<p><b>{html.escape(title)}</b></p>{table}{rest}</div>"


def shown(value: object) -> str:
    return f"{value + 0.0:.6g}" if isinstance(value, float) else str(value)


def _row(tag: str, cells: Iterable[object]) -> str:
    opening = f'<{tag} style="text-align: left">'
    return f"<tr>{''.join(f'{opening}{html.escape(shown(cell))}</{tag}>' for cell in cells)}</tr>"
