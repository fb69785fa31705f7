"""What frames and files have in common: named columns that can be read again in batches."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import polars as pl

BATCH_CELLS = 1 << 20  # a few copies of a batch stay within tens of megabytes

Piece = TypeVar("Piece")


def column(frame: pl.DataFrame, name: str) -> pl.Series:
    """Renamed, since polars takes a name such as "*" or "^a$" for a pattern."""
    return frame.get_column(name).alias("cell")


def one_ahead(pieces: Iterator[Piece]) -> Iterator[Piece]:
    """Make the next piece on another thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, pieces, None)
        while (piece := coming.result()) is not None:
            coming = thread.submit(next, pieces, None)
            yield piece


class Source(ABC):
    what: str  # how errors name the input
    names: tuple[str, ...]  # distinct, and none is empty
    notes: tuple[str, ...] = ()
    untyped: Collection[str] = ()  # columns in which numbers arrive as text
    nameless: Collection[str] = ()  # columns whose name is made up, such as a saved row index
    decimal: str | None = None  # the user's word on the decimal mark
    separator = ""  # of a text file
    is_file = True

    @abstractmethod
    def batches(self, floats: Sequence[str] = (), mark: str = ".") -> Iterator[pl.DataFrame]:
        """All rows in order, in at least one batch.

        A caller that names `floats` needs no other column, and lets a source parse those itself,
        with this decimal mark.
        """

    def place(self, row: int) -> str:
        """How a person finds this row."""
        return f"row {row} (counting from 0)"

    def header(self) -> Sequence[str]:
        """The names as they were typed."""
        return self.names

    def require_unchanged(self) -> None:  # noqa: B027 (only files can change)
        """Refuse if `batches` would no longer give the rows that were read."""

    @property
    def batch_rows(self) -> int:
        return max(1, BATCH_CELLS // max(1, len(self.names)))
