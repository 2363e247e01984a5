"""The header and the cells of a Parquet table."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from optimist_core.errors import InputError


class ParquetTable:
    def __init__(self, path: Path) -> None:
        self._path = path
        with _opened(path) as table:
            self.header: list[str] = table.schema_arrow.names
            self.rows: int = table.metadata.num_rows

    def batches(self, positions: Mapping[str, int]) -> Iterator[list[Sequence[str]]]:
        """The cells of these columns, some rows at a time."""
        names = [self.header[position] for position in positions.values()]
        with _opened(self._path) as table:
            for batch in table.iter_batches(columns=names):
                yield [batch[name].cast("string").fill_null("").to_pylist() for name in names]


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pyarrow.parquet

    try:
        with path.open("rb") as file:
            yield pyarrow.parquet.ParquetFile(file)
    except (pyarrow.ArrowException, UnicodeError) as error:
        raise InputError(f"cannot be read as a table: {str(error)[:300]!r}") from None
