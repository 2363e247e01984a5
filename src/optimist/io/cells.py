"""The named columns of a text or Parquet table, with every cell as text."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from optimist.io.headers import positions
from optimist.io.parquet_tables import ParquetTable
from optimist.io.text_tables import TextTable
from optimist_core.arrays import Flags, Integers
from optimist_core.errors import InputError

MAX_ROWS = 2 * 10**7


class Column(NamedTuple):
    """Row i holds `texts[codes[i]]`. A text that many rows share is then parsed only once."""

    title: str
    texts: list[str]
    codes: Integers

    def first(self, marked: Flags | Sequence[bool]) -> str | None:
        """Describe the first cell that holds one of the marked texts."""
        for row in np.flatnonzero(np.asarray(marked)[self.codes])[:1]:
            return f"{self.title} is {self.texts[self.codes[row]][:60]!r} in data row {row + 1}"
        return None

    def rows(self, chosen: Flags) -> "Column":
        used, codes = np.unique(self.codes[chosen], return_inverse=True)
        return Column(self.title, [self.texts[code] for code in used.tolist()], codes)


def read_columns(path: Path, required: Sequence[str], optional: Sequence[str]) -> dict[str, Column]:
    """The columns by their own names, trimmed, without empty rows."""
    is_parquet = path.suffix.lower() in (".parquet", ".pq")
    table = ParquetTable(path) if is_parquet else TextTable(path, required)
    if table.rows > MAX_ROWS:
        raise InputError(f"a table may have {MAX_ROWS:,} rows, got {table.rows:,}")
    found = positions(table.header, required, optional)
    titles = [table.header[position].strip() for position in found.values()]
    columns = _gathered(titles, table.batches(found))
    filled = np.any([np.array([*map(bool, c.texts)], bool)[c.codes] for c in columns], axis=0)
    if not filled.any():
        raise InputError("the table has a header but no rows")
    if not filled.all():
        columns = [column.rows(filled) for column in columns]
    return dict(zip(found, columns, strict=True))


def _gathered(titles: Sequence[str], batches: Iterable[Sequence[Sequence[str]]]) -> list[Column]:
    code_of: list[dict[str, int]] = [defaultdict(itertools.count().__next__) for _ in titles]
    parts = [[np.empty(0, np.int64)] for _ in titles]
    for batch in batches:
        for cells, code, part in zip(batch, code_of, parts, strict=True):
            part.append(np.fromiter(map(code.__getitem__, cells), np.int64, len(cells)))
    return [
        Column(title, [text.strip(" \t\u00a0") for text in texts], np.concatenate(part))
        for title, texts, part in zip(titles, code_of, parts, strict=True)
    ]
