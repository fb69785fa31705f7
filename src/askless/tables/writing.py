"""Write tables, in the format that the path's suffix names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from askless.points import Bools
from askless.tables.options import FilePath
from askless.tables.output import atomic_output, check_output, table_format
from askless.tables.table import Table, Verdicts, mark_codes


def write_labelled(table: Table, path: FilePath, verdicts: Verdicts, asked: Bools) -> None:
    """Write the input's rows in order, plus `askless_label` and `askless_source`."""
    from askless.tables.labelled import write_with_marks

    codes = mark_codes(table, verdicts, asked)
    check_output(path, [getattr(table.source, "origin", None)])
    kind = table_format(path, len(codes))
    with atomic_output(path) as file:
        write_with_marks(file, kind, table, codes)


def write_rows(path: FilePath, columns: Mapping[str, Sequence[Any]]) -> None:
    """Write a small table. Numbers keep every digit, and None is an empty cell."""
    import polars as pl

    from askless.tables.sinks import write_batches

    frame = pl.DataFrame(dict(columns), strict=False)
    kind = table_format(path, frame.height)
    with atomic_output(path) as file:
        write_batches(file, kind, frame.columns, iter([frame]))
