"""Any input as a Table. polars is imported only when a frame, a file or text needs it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from askless.columns import Column, Columns, Levels, Number, default_names, find_column
from askless.errors import InputError
from askless.tables import arrays
from askless.tables.cells import Cells
from askless.tables.choices import Choices, LevelsOption, kind_notes
from askless.tables.joining import are_records, frame_library
from askless.tables.options import DETECT, FilePath, ReadOptions, format_of
from askless.tables.table import Table, is_added, pick_columns

if TYPE_CHECKING:
    from askless.tables.source import Source


def as_table(
    data: Any,
    *,
    columns: Sequence[str] | None = None,
    levels: LevelsOption | None = None,
    log: Sequence[str] | None = None,
    what: str = "rows",
) -> Table:
    """Check a Table, array, nested list, list of dicts, frame or file, and describe its columns.

    `columns` picks and orders them by name. `what` names the input in errors.
    """
    choices = Choices(columns, levels, log)
    if isinstance(data, Table):
        return _chosen_again(data, choices, what)
    source = _source(data, what, DETECT)
    if isinstance(source, np.ndarray) and not levels:
        return arrays.new_table(source, choices, what)
    return _described(_as_source(source, what), choices, {})


def read_table(
    path: FilePath,
    *,
    columns: Sequence[str] | None = None,
    levels: LevelsOption | None = None,
    log: Sequence[str] | None = None,
    options: ReadOptions = DETECT,
) -> Table:
    """Read a Parquet, xlsx or delimited text file. "-" is text on standard input."""
    return _described(_open(path, options), Choices(columns, levels, log), {})


def matching(
    data: Any,
    description: Columns,
    *,
    options: ReadOptions = DETECT,
    what: str = "points",
) -> Table:
    """New rows under an earlier description: by name, or by position if either side has no names.

    A row is not kept if it has a gap, an unknown level, or a value with no logarithm under `log`.
    """
    if isinstance(data, Table) and data.description == description:
        return data
    source = source_of(data) if isinstance(data, Table) else _source(data, what, options)
    if isinstance(source, np.ndarray) and all(isinstance(k, Number) for k in description.kinds):
        _require_count(source.shape[1], description, what)
        return arrays.matching_table(source, description, what)
    from askless.tables.encoding import matching_table

    source = _as_source(source, what)
    is_narrowed = isinstance(data, Table) and not (data.named and description.named)
    names = data.columns if is_narrowed else _matching_names(source, description)
    if is_narrowed and set(description.names) <= set(names):
        names = description.names
    _require_count(len(names), description, what)
    return matching_table(source, names, description)


def empty_table(
    names: Sequence[str],
    *,
    named: bool = True,
    levels: LevelsOption | None = None,
    log: Sequence[str] | None = None,
) -> Table:
    """A table with no rows, for a region that has no examples."""
    choices = Choices(None, levels, log)
    given = choices.given_levels(names)
    kinds = choices.with_logs([given.get(name) or Number(name) for name in names])
    return Table.of(np.empty((0, len(names))), Columns(kinds, named))


def named(array: Any, columns: Sequence[str]) -> Table:
    """An array's rows under these column names."""
    table = as_table(array)
    kinds = (replace(k, name=n) for k, n in zip(table.description.kinds, columns, strict=True))
    description = replace(table.description, kinds=tuple(kinds), named=True)
    return replace(table, description=description, source=None)


def read_cells(path: FilePath, options: ReadOptions = DETECT) -> Cells:
    """Read a small file like `read_table`, but keep every cell as text."""
    import polars as pl

    from askless.tables.source import as_text, column

    source = _open(path, options)
    frame = pl.concat(source.batches())
    texts = {name: as_text(column(frame, name)).fill_null("") for name in source.names}
    return Cells({name: cells.str.strip_chars().to_list() for name, cells in texts.items()}, source)


def source_of(table: Table) -> Source:
    """The table's input, or else its points in the user's own values."""
    from askless.tables.frames import FrameSource

    if table.source is not None:
        return _as_source(table.source, "rows")
    columns = table.description.by_column(table.values)
    if table.kept is not None:
        columns = {
            name: table.spread(cells.astype(object), None) for name, cells in columns.items()
        }
    source = FrameSource(columns, "python", "rows")
    source.is_array = not table.named
    return source


def _described(source: Source, choices: Choices, settled: Mapping[str, Column]) -> Table:
    from askless.tables.describing import describe, given_levels
    from askless.tables.encoding import new_table

    chosen = choices.picked(source.names, source.what)
    given = choices.given_levels(chosen or source.names)
    settled = {**settled, **{name: given_levels(source, kind) for name, kind in given.items()}}
    kinds, left_out = describe(source, chosen, settled)
    integer = source.is_array and all(_is_integer(source, kind) for kind in kinds)
    description = Columns(choices.with_logs(kinds), not source.is_array, integer, tuple(left_out))
    table = new_table(source, description)
    return replace(table, notes=(*table.notes, *kind_notes(description)))


def _is_integer(source: Source, kind: Column) -> bool:
    if isinstance(kind, Levels):
        return all(isinstance(value, int) for value in kind.values)
    return source.sample.schema[kind.name].is_integer()


def _chosen_again(table: Table, choices: Choices, what: str) -> Table:
    """What the table has settled about a column stays, unless the choices change it."""
    same_columns = choices.columns is None or tuple(choices.columns) == table.columns
    if same_columns and not choices.levels and not choices.log:
        return table
    settled = dict(zip(table.columns, table.description.kinds, strict=True))
    again = _described(
        source_of(table), replace(choices, columns=choices.columns or table.columns), settled
    )
    left_out = tuple(name for name in table.description.left_out if name not in again.columns)
    return replace(again, description=replace(again.description, left_out=left_out))


def _matching_names(source: Source, description: Columns) -> tuple[str, ...]:
    names = [name for name in source.names if not is_added(name)]
    overlap = any(find_column(name, names) for name in description.names)
    if not source.is_array and (description.named or overlap):
        return pick_columns(description.names, source.names, source.what)
    if len(names) == len(description) or source.is_array:
        return tuple(names)
    from askless.tables.describing import describe

    kinds, _ = describe(source, None, {})
    numbers = [kind for kind in kinds if isinstance(kind, Number)]
    return tuple(kind.name for kind in (kinds if len(kinds) == len(description) else numbers))


def _require_count(count: int, description: Columns, what: str) -> None:
    if count != len(description):
        raise InputError(
            f"{what}: there are {count} columns, and need {len(description)}: "
            f"{', '.join(description.names)}"
        )


def _source(data: Any, what: str, options: ReadOptions) -> Source | np.ndarray:
    """An array of numbers stays one, so that it needs no table library."""
    if isinstance(data, str | os.PathLike):
        return _open(data, options)
    library = frame_library(data)
    if library is None and not are_records(data):
        array = arrays.two_dimensional(data, what)
        return array if arrays.holds_numbers(array) else _as_source(array, what)
    from askless.tables.frames import FrameSource

    return FrameSource(data, library, what) if library else FrameSource.of_records(data, what)


def _as_source(source: Source | np.ndarray, what: str) -> Source:
    from askless.tables.frames import FrameSource

    if isinstance(source, np.ndarray):
        return FrameSource.of_array(source, default_names(source.shape[1]), what)
    return source


def _open(path: FilePath, options: ReadOptions) -> Source:
    from askless.tables.delimited import DelimitedSource
    from askless.tables.parquet import ParquetSource
    from askless.tables.workbook import WorkbookSource

    readers = {"parquet": ParquetSource, "xlsx": WorkbookSource}
    return readers.get(format_of(path) or "csv", DelimitedSource)(path, options)
