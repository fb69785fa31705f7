"""Stream batches into each format, without turning text into spreadsheet formulas."""

from __future__ import annotations

import contextlib
import datetime
import io
import itertools
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from askless.errors import InputError, import_extra
from askless.tables.options import Format
from askless.tables.source import as_text, column
from askless.tables.spelling import NUMBER

_FORMULA_START = r"^\s*[-=+@]"
_SHEET_DIGITS = 10**15  # Excel shows, and saves again, only 15 digits of a number
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def write_batches(
    file: BinaryIO, kind: Format, header: Sequence[str], batches: Iterator[pl.DataFrame]
) -> None:
    if kind == "parquet":
        _write_parquet(file, batches)
    elif kind == "xlsx":
        write_sheet(file, header, (row for batch in batches for row in batch.iter_rows()))
    else:
        for text in delimited_text(header, batches, "\t" if kind == "tsv" else ",", guard=True):
            file.write(text)


def delimited_text(
    header: Sequence[str], batches: Iterable[pl.DataFrame], separator: str, *, guard: bool
) -> Iterator[bytes]:
    """With `guard`, text that a spreadsheet would run gets a leading apostrophe."""
    for batch in itertools.chain([pl.DataFrame([header], orient="row")], batches):
        columns = {
            str(at): _writable(column(batch, name), guard) for at, name in enumerate(batch.columns)
        }
        text = io.BytesIO()
        pl.DataFrame(columns).write_csv(text, include_header=False, separator=separator)
        yield text.getvalue()


def _writable(cells: pl.Series, guard: bool) -> pl.Series:
    if cells.dtype == pl.Float32:
        return cells.cast(pl.Float64)  # the digits that read back as the value that was labelled
    if cells.dtype.is_numeric():
        return cells
    text = as_text(cells).to_frame("text")
    cell = pl.col("text")
    runs = cell.str.contains(_FORMULA_START) & ~cell.str.contains(NUMBER) if guard else False
    # polars writes an empty string as two quotes, and null as nothing.
    return text.select(pl.when(runs).then("'" + cell).when(cell != "").then(cell)).to_series()


def _write_parquet(file: BinaryIO, batches: Iterator[pl.DataFrame]) -> None:
    first = next(batches)
    failures: list[InputError] = []

    def frames(*_: object) -> Iterator[pl.DataFrame]:
        yield first
        try:
            yield from batches
        except InputError as error:
            failures.append(error)  # polars would wrap it in an error of its own

    try:
        register_io_source(frames, schema=first.schema).sink_parquet(
            file, row_group_size=max(1, first.height)
        )
    except pl.exceptions.PolarsError as error:
        raise OSError(str(error).partition("\n")[0]) from error
    if failures:
        raise failures[0]


class _AllDigits(float):
    """XlsxWriter formats numbers to 16 digits, and some floats need 17 to come back the same."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self)


def write_sheet(file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    xlsxwriter = import_extra("xlsxwriter", "excel")
    packed = io.BytesIO()  # a zip file that fails half way complains again when it is collected
    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(packed, options)
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        formats = {kind: book.add_format({"num_format": f}) for kind, f in _TIME_FORMATS.items()}
        try:
            for row, cells in enumerate(itertools.chain([header], rows)):
                for at, cell in enumerate(cells):
                    if _write_cell(sheet, row, at, cell, formats):
                        raise InputError(
                            f"row {row + 1}, column {at + 1} does not fit a sheet, which holds "
                            "16,384 columns and 32,767 characters a cell: write .csv or .parquet"
                        )
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            with contextlib.suppress(OSError):
                sheet.row_data_fh.close()
    file.write(packed.getbuffer())


def _write_cell(sheet: Any, row: int, column: int, cell: Any, formats: dict[Any, Any]) -> int:
    """XlsxWriter's status, which is 0 if the whole cell was written."""
    if cell is None or cell == "":
        return 0
    if isinstance(cell, bool):
        return sheet.write_boolean(row, column, cell)
    if _is_sheet_number(cell):
        return sheet.write_number(row, column, _AllDigits(cell))
    if type(cell) in formats and _is_sheet_time(cell):
        return sheet.write_datetime(row, column, cell, formats[type(cell)])
    text = str(cell)
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the sheet as XML. In pieces, it is escaped.
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)


def _is_sheet_number(cell: object) -> bool:
    if isinstance(cell, Decimal):
        return Decimal(repr(float(cell))) == cell
    if isinstance(cell, int):
        return abs(cell) < _SHEET_DIGITS
    return isinstance(cell, float) and math.isfinite(cell)


def _is_sheet_time(cell: object) -> bool:
    """A sheet has no time zones, and its calendar is right only after 1900."""
    return getattr(cell, "tzinfo", None) is None and getattr(cell, "year", 1901) > 1900
