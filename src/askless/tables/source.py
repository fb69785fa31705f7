"""What frames and files have in common: named columns that can be read again in batches."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

import polars as pl

from askless.columns import Levels

BATCH_CELLS = 1 << 20  # a few copies of a batch stay within tens of megabytes

_SAMPLE_CELLS = 50_000  # enough to tell what a column is; every later cell is still checked

Piece = TypeVar("Piece")


def column(frame: pl.DataFrame, name: str) -> pl.Series:
    """Renamed, since polars takes a name such as "*" or "^a$" for a pattern."""
    return frame.get_column(name).alias("cell")


def as_text(cells: pl.Series) -> pl.Series:
    kind = cells.dtype
    if kind.is_nested() or kind in (pl.Binary, pl.Duration, pl.Object):
        texts = [None if cell is None else str(cell) for cell in cells.to_list()]
        return pl.Series(texts, dtype=pl.String)
    return cells.cast(pl.String)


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
    opaque: Collection[str] = ()  # columns of lists and the like, which no oracle is shown
    declared: Mapping[str, Levels] = {}  # the levels that a column's type lists
    objects: Mapping[str, Sequence[Any]] = {}  # the Python values behind a column's text
    zones: Mapping[str, str] = {}  # offsets from UTC that a column's type does not hold
    has_other_sheets = False
    is_file = True
    is_array = False
    is_pandas = False

    @abstractmethod
    def batches(
        self, floats: Sequence[str] = (), mark: str = ".", texts: Sequence[str] = ()
    ) -> Iterator[pl.DataFrame]:
        """All rows in order, in at least one batch.

        A caller that names `floats` or `texts` needs no other column. It lets a source parse the
        `floats` itself, with this decimal mark.
        """

    @cached_property
    def sample(self) -> pl.DataFrame:
        rows = max(50, _SAMPLE_CELLS // max(1, len(self.names)))
        return next(self.batches()).head(rows)

    def level_texts(self, cells: pl.Series) -> pl.Series:
        """The text by which levels are told apart. In a file, spaces around it do not count."""
        if cells.dtype.is_float():
            cells = cells.fill_nan(None)
        return as_text(cells).str.strip_chars() if self.is_file and self.untyped else as_text(cells)

    def level_values(self, name: str, texts: pl.Series) -> tuple[Any, ...]:
        """The values that these texts stand for, in an order that does not depend on the rows'."""
        kind = self.sample.schema[name]
        return tuple((texts.cast(kind) if kind.is_integer() else texts).sort())

    def stores_as_text(self, name: str) -> bool:
        """Whether the column could have held numbers as such, and holds text instead."""
        return name not in self.untyped

    def typed_rows(self, first: int) -> Iterator[Sequence[str]]:
        """The cells of each row from this one on. Only a text file has them."""
        return iter(())

    def require_usable(self, names: Sequence[str]) -> None:  # noqa: B027 (most have no faults)
        """Refuse if the cells of one of these columns are not what they seem."""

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
