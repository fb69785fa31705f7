"""pandas, polars and Arrow tables as sources. A pandas frame needs no pyarrow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from askless.tables.arrays import NUMBER_TYPES
from askless.tables.source import Source
from askless.tables.table import require_distinct


class FrameSource(Source):
    is_file = False

    def __init__(self, frame: Any, library: str, what: str) -> None:
        self.what = what
        self.library = library
        if library == "pandas":
            self.original = frame.copy(deep=False)
            require_distinct([str(name) for name in frame.columns], what)
            columns = {str(name): column.infer_objects() for name, column in frame.items()}
            self.untyped = {name for name, column in columns.items() if _holds_numbers(column)}
            self.frame = pl.DataFrame({name: _series(column) for name, column in columns.items()})
        else:
            self.original = frame
            require_distinct(getattr(frame, "column_names", ()), what)
            self.frame = frame.collect() if isinstance(frame, pl.LazyFrame) else pl.DataFrame(frame)
        self.names = tuple(self.frame.columns)

    def batches(self, floats: Sequence[str] = (), mark: str = ".") -> Iterator[pl.DataFrame]:
        for start in range(0, max(1, self.frame.height), self.batch_rows):
            yield self.frame.slice(start, self.batch_rows)


def _holds_numbers(column: Any) -> bool:
    """Whether a pandas column of Python objects has numbers among them."""
    return column.dtype == object and any(
        isinstance(cell, NUMBER_TYPES) for cell in column.dropna()
    )


def _series(column: Any) -> pl.Series:
    """A pandas column in polars: numbers, bools and plain dates as they are, all else as text."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(column.to_numpy())
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return pl.Series(column.to_numpy("datetime64[us]"))
    missing = np.flatnonzero(column.isna())
    if column.dtype.kind in "biuf":
        kind = getattr(column.dtype, "numpy_dtype", column.dtype.type)
        series = pl.Series(column.to_numpy(dtype=kind, na_value=0))
    else:
        series = pl.Series(list(map(str, column.astype(str).tolist())), dtype=pl.String)
    return series.scatter(missing, None) if len(missing) else series
