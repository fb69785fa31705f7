"""Write tables, in the format that the path's suffix names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from askless.points import Bools
from askless.tables.added import Added
from askless.tables.options import FilePath
from askless.tables.output import atomic_output, check_output, table_format
from askless.tables.table import Table, Verdicts


def write_labelled(
    table: Table,
    path: FilePath,
    verdicts: Verdicts,
    asked: Bools,
    estimated: Bools | None = None,
    failed_criterion: Any = None,
) -> None:
    """Write the input's rows in order, plus `askless_label` and `askless_source`.

    Each array has an entry for every row of the input. `failed_criterion` holds a name, or else
    "" or None, and is written as `askless_fails`.
    """
    from askless.tables.labelled import write_with_marks

    added = Added.of(table, verdicts, asked, estimated, failed_criterion)
    check_output(path, [getattr(table.source, "origin", None)])
    kind = table_format(path, table.row_count)
    with atomic_output(path) as file:
        write_with_marks(file, kind, table, added)


def write_rows(path: FilePath, columns: Mapping[str, Sequence[Any]]) -> None:
    """Write a small table. Numbers keep every digit, and None is an empty cell."""
    import polars as pl

    from askless.tables.sinks import write_batches

    frame = pl.DataFrame(dict(columns), strict=False)
    kind = table_format(path, frame.height)
    with atomic_output(path) as file:
        write_batches(file, kind, frame.columns, iter([frame]))
