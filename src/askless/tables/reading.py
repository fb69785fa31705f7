"""Any input as a Table. polars is imported only when a frame or a file needs it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from askless.points import blocks
from askless.tables.arrays import array_table
from askless.tables.store import gather
from askless.tables.table import Table, pick_columns, require_width


def as_table(data: Any, *, columns: Sequence[str] | None = None, what: str = "rows") -> Table:
    """Check a Table, array, nested list, frame or file, and take its columns of numbers.

    `columns` picks and orders them by name. `what` names the input in errors.
    """
    if isinstance(data, Table):
        return data if columns is None else _narrowed(data, columns, what)
    library = _frame_library(data)
    if library is None:
        return array_table(data, columns, what)
    from askless.tables.frames import FrameSource
    from askless.tables.numeric import source_table

    return source_table(FrameSource(data, library, what), columns)


def _frame_library(data: Any) -> str | None:
    for kind in type(data).__mro__:
        if kind.__name__ in ("DataFrame", "LazyFrame", "Table", "RecordBatch"):
            library = kind.__module__.partition(".")[0]
            if library in ("pandas", "polars", "pyarrow"):
                return library
    return None


def _narrowed(table: Table, columns: Sequence[str], what: str) -> Table:
    used = pick_columns(columns, table.columns)
    require_width(len(used), what)
    if used == table.columns:
        return table
    positions = [table.columns.index(name) for name in used]
    parts = (block.take(positions, axis=1) for _, block in blocks(table.values))
    return replace(table, values=gather(parts, len(used)), columns=used)
