"""One sheet of an Excel workbook. A sheet has at most about a million rows, so it is held whole."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

import polars as pl

from askless.columns.kinds import EXACT_INTEGERS
from askless.errors import InputError, import_extra
from askless.tables.files import FileSource
from askless.tables.formulas import uncalculated
from askless.tables.layout import HEAD_ROWS, Layout, find_layout
from askless.tables.options import FilePath, ReadOptions

_TEMPORAL = {date: pl.Date, datetime: pl.Datetime, time: pl.Time, timedelta: pl.Duration}


class WorkbookSource(FileSource):
    def __init__(self, path: FilePath, options: ReadOptions) -> None:
        super().__init__(path, options)
        self._lefts: dict[str, int] = {}  # by sheet, the empty columns before the first cell
        calamine = import_extra("python_calamine", "excel")
        try:
            with calamine.CalamineWorkbook.from_path(self.path) as book:
                sheets = [
                    sheet.name
                    for sheet in book.sheets_metadata
                    if sheet.typ == calamine.SheetTypeEnum.WorkSheet
                    and (options.sheet or sheet.visible == calamine.SheetVisibleEnum.Visible)
                ]
                self.has_other_sheets = len(book.sheet_names) > 1
                name, cells, self._layout = self._choose(book, sheets, options)
        except calamine.CalamineError as error:
            raise InputError(f"cannot read {self.what} as a workbook: {error}") from error
        self.names = self.untyped = self._layout.names(f"{self.what}, sheet {name!r}")
        self.nameless = self._layout.index_column()
        self._rows = {
            number: row
            for number, row in enumerate(cells, 1)
            if number > (self._layout.header_row or 0) and any(map(_is_filled, row))
        }
        if options.units_row and self._rows:
            del self._rows[min(self._rows)]
        self._uncalculated = uncalculated(self.path, name, (self._layout.header_row or 0) + 1)
        self._left = self._lefts[name]
        self._types = {name: self._types_in(at) for at, name in enumerate(self.names)}
        chosen = [f"Read the sheet {name!r}, one of {len(sheets)}."] if len(sheets) > 1 else []
        self.notes = (*chosen, *self._layout.notes())

    def header(self) -> Sequence[str]:
        return self._layout.header

    def place(self, row: int) -> str:
        return f"row {list(self._rows)[row]}"

    def rows(self) -> Iterator[Sequence[Any]]:
        """Each row's cells, with the types that they have in the sheet."""
        return iter(self._rows.values())

    def batches(
        self, floats: Sequence[str] = (), mark: str = ".", texts: Sequence[str] = ()
    ) -> Iterator[pl.DataFrame]:
        rows, wanted = list(self._rows.values()), {*floats, *texts} or set(self.names)
        for start in range(0, max(1, len(rows)), self.batch_rows):
            part = rows[start : start + self.batch_rows]
            yield pl.DataFrame(
                {
                    name: self._series([row[at] for row in part], self._types[name])
                    for at, name in enumerate(self.names)
                    if name in wanted
                }
            )

    def stores_as_text(self, name: str) -> bool:
        return self._types[name] == {str}

    def require_usable(self, names: Sequence[str]) -> None:
        for at, name in enumerate(self.names, self._left):
            if name in names and at in self._uncalculated:
                raise InputError(
                    f"{self.what}, cell {self._uncalculated[at]} in column {name!r} holds a "
                    "formula that was never calculated. Recalculate and save the workbook in a "
                    "spreadsheet program, or leave the column out with the columns option"
                )

    def _types_in(self, at: int) -> set[type]:
        return {type(row[at]) for row in self._rows.values() if _is_filled(row[at])}

    def _series(self, cells: list[Any], types: set[type]) -> pl.Series:
        """A column of dates or times keeps its type. Any other is text, as in a CSV file."""
        if types == {date, datetime}:  # a sheet does not tell midnight from a date
            cells = [datetime.combine(c, time()) if type(c) is date else c for c in cells]
            types = {datetime}
        if len(types) == 1 and (kind := _TEMPORAL.get(next(iter(types)))):
            return pl.Series([cell if _is_filled(cell) else None for cell in cells], dtype=kind)
        return pl.Series(list(map(self._text, cells)), dtype=pl.String)

    def _choose(
        self, book: Any, sheets: list[str], options: ReadOptions
    ) -> tuple[str, list[list[Any]], Layout]:
        """The sheet that was named, or else the first one with a table of numbers."""
        first = None
        for name in [self._named(options.sheet, sheets)] if options.sheet else sheets:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            above, self._lefts[name] = sheet.start or (0, 0)
            cells = [[""] * sheet.width] * above + [
                [getattr(cell, "value", cell) for cell in row]  # an error cell becomes #DIV/0!
                for row in sheet.to_python(preserve_errors=True)
            ]
            head = cells[: (options.header_row or 0) + HEAD_ROWS]
            texts = [[self._text(cell) for cell in row] for row in head]
            reading = name, cells, find_layout(texts, options)
            if all(reading[2].plausibility):
                return reading
            if first is None or reading[2].plausibility > first[2].plausibility:
                first = reading
        if first is None:
            raise InputError(f"{self.what} has no visible sheet: name one with the sheet option")
        return first

    def _named(self, wanted: str, sheets: list[str]) -> str:
        by_name = {str(at): name for at, name in enumerate(sheets, 1)}
        by_name |= {name.casefold(): name for name in sheets}
        if str(wanted).casefold() not in by_name:
            raise InputError(f"{self.what} has no sheet {wanted!r}. Its sheets: {sheets}")
        return by_name[str(wanted).casefold()]

    def _text(self, cell: object) -> str:
        """Numbers are spelled with every digit, and with the mark that text cells are read by."""
        if not isinstance(cell, float):
            return str(cell)
        if cell.is_integer() and abs(cell) < EXACT_INTEGERS:
            return str(int(cell))
        return repr(cell).replace(".", self.decimal or ".")


def _is_filled(cell: object) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())
