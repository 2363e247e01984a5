"""Benchmarks of the fast twin. docs/speed.md has their results."""

from collections.abc import Iterator

Table = Iterator[tuple[object, ...]]
"""A header, and then the rows."""
