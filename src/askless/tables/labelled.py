"""The input with its two added columns, a batch at a time."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import polars as pl

from askless.points import release
from askless.tables.frames import FrameSource
from askless.tables.source import Source
from askless.tables.table import ADDED_COLUMNS, MARKS, Table, default_names, is_added


def source_of(table: Table) -> Source:
    if isinstance(table.source, Source):
        return table.source
    array = table.source
    cells = array.T.tolist() if array.dtype == object else array.T
    columns = dict(zip(default_names(array.shape[1]), cells, strict=True))
    return FrameSource(pl.DataFrame(columns, strict=False), "polars", "rows")


def labelled_batches(table: Table, codes: np.ndarray, *, numbers: bool) -> Iterator[pl.DataFrame]:
    """With `numbers`, the used columns that arrived as text hold their values instead."""
    source = source_of(table)
    marks = pl.DataFrame(MARKS, schema=ADDED_COLUMNS, orient="row")
    parsed = [name for name in table.columns if numbers and name in source.untyped]
    start = 0
    source.require_unchanged()
    for batch in source.batches():
        span = slice(start, start + batch.height)
        columns = {cells.name: cells for cells in batch if not is_added(cells.name)}
        for name in parsed:
            columns[name] = pl.Series(table.values[span, table.columns.index(name)].copy())
        release(table.values)
        source.require_unchanged()
        yield pl.DataFrame(columns).hstack(marks[codes[span]])
        start = span.stop
