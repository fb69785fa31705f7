"""Any input as a Table. polars is imported only when a frame or a file needs it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from askless.columns import Columns, Number
from askless.errors import InputError
from askless.points import blocks
from askless.tables.arrays import array_table
from askless.tables.cells import Cells
from askless.tables.options import DETECT, FilePath, ReadOptions, format_of
from askless.tables.store import gather
from askless.tables.table import Table, pick_columns, require_width

if TYPE_CHECKING:
    from askless.tables.source import Source


def as_table(
    data: Any,
    *,
    columns: Sequence[str] | None = None,
    levels: Mapping[str, Sequence[Any]] | None = None,
    log: Sequence[str] | None = None,
    what: str = "rows",
) -> Table:
    """Check a Table, array, nested list, frame or file, and take its columns of numbers.

    `columns` picks and orders them by name. `what` names the input in errors.
    """
    if levels:
        raise InputError("levels cannot be read yet")
    if log:
        table = as_table(data, columns=columns, what=what)
        logs = pick_columns(log, table.columns, "log")
        kinds = tuple(
            replace(c, log=c.name in logs) for c in table.description.kinds if isinstance(c, Number)
        )
        return replace(table, described=replace(table.description, kinds=kinds))
    if isinstance(data, Table):
        return data if columns is None else _narrowed(data, columns, what)
    if isinstance(data, str | os.PathLike):
        return read_table(data, columns=columns)
    library = _frame_library(data)
    if library is None:
        return array_table(data, columns, what)
    from askless.tables.frames import FrameSource
    from askless.tables.numeric import source_table

    return source_table(FrameSource(data, library, what), columns)


def matching(data: Any, columns: Any, named: bool = True, options: ReadOptions = DETECT) -> Table:
    """A table with a result's columns: by name, or by position if either side has no names."""
    if isinstance(columns, Columns):
        return replace(matching(data, columns.names, columns.named, options), described=columns)
    wanted = columns if named and not isinstance(data, list | tuple | np.ndarray) else None
    if isinstance(data, str | os.PathLike):
        data = read_table(data, columns=wanted, options=options)
    table = as_table(data, columns=wanted, what="points")
    if table.named and not set(columns).isdisjoint(table.columns):
        table = as_table(table, columns=columns, what="points")
    if len(table.columns) != len(columns):
        raise InputError(
            f"the points have {len(table.columns)} columns of numbers, and need {len(columns)}: "
            f"{', '.join(columns)}"
        )
    return table


def empty_table(
    names: Sequence[str],
    *,
    named: bool = True,
    levels: Mapping[str, Sequence[Any]] | None = None,
    log: Sequence[str] | None = None,
) -> Table:
    """A table with no rows, for a region that has no examples."""
    table = Table.of(np.empty((0, len(names))), Columns.of_numbers(names, named=named))
    return as_table(table, levels=levels, log=log)


def named(array: Any, columns: Sequence[str]) -> Table:
    """An array's rows under these column names."""
    return replace(as_table(array), columns=tuple(columns), named=True)


def read_table(
    path: FilePath,
    *,
    columns: Sequence[str] | None = None,
    levels: Mapping[str, Sequence[Any]] | None = None,
    log: Sequence[str] | None = None,
    options: ReadOptions = DETECT,
) -> Table:
    """Read a Parquet, xlsx or delimited text file. "-" is text on standard input."""
    from askless.tables.numeric import source_table

    return as_table(source_table(_open(path, options), columns), levels=levels, log=log)


def read_cells(path: FilePath, options: ReadOptions = DETECT) -> Cells:
    """Read a small file like `read_table`, but keep every cell as text."""
    import polars as pl

    from askless.tables.sinks import as_text
    from askless.tables.source import column

    source = _open(path, options)
    frame = pl.concat(source.batches())
    texts = {name: as_text(column(frame, name)).fill_null("") for name in source.names}
    return Cells({name: cells.str.strip_chars().to_list() for name, cells in texts.items()}, source)


def _open(path: FilePath, options: ReadOptions) -> Source:
    from askless.tables.delimited import DelimitedSource
    from askless.tables.parquet import ParquetSource
    from askless.tables.workbook import WorkbookSource

    readers = {"parquet": ParquetSource, "xlsx": WorkbookSource}
    return readers.get(format_of(path) or "csv", DelimitedSource)(path, options)


def _frame_library(data: Any) -> str | None:
    for kind in type(data).__mro__:
        if kind.__name__ in ("DataFrame", "LazyFrame", "Table", "RecordBatch"):
            library = kind.__module__.partition(".")[0]
            if library in ("pandas", "polars", "pyarrow"):
                return library
    return None


def _narrowed(table: Table, columns: Sequence[str], what: str) -> Table:
    used = pick_columns(columns, table.columns, what)
    require_width(len(used), what)
    if used == table.columns:
        return table
    positions = [table.columns.index(name) for name in used]
    parts = (block.take(positions, axis=1) for _, block in blocks(table.values))
    single = tuple(table.single[at] for at in positions)
    return replace(table, values=gather(parts, len(used)), columns=used, single=single)
