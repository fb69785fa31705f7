"""Find the header among the first rows of a text file or a sheet."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from askless.columns import default_names
from askless.errors import InputError
from askless.tables.headers import (
    is_a_cell_short,
    is_number,
    may_be_data,
    may_be_short,
    units_doubt,
)
from askless.tables.options import ReadOptions
from askless.tables.spelling import INTEGER, MISSING_WORDS
from askless.tables.table import require_distinct

HEAD_ROWS = 200  # a header further down than half of this needs the header_row option


@dataclass(frozen=True)
class Layout:
    header_row: int | None  # counting from 1; 0 if the user said there is none; None if not found
    header: Sequence[str]  # as typed
    has_numbers: bool
    is_wide: bool  # header and rows agree that there are several columns
    fits: bool  # no row is longer than the header
    titles: int  # rows with text above the header
    doubt: str = ""  # why the header cannot be trusted, with the remedy
    has_row_names: bool = False  # the rows start with a cell that the header had no place for

    @property
    def plausibility(self) -> tuple[bool, ...]:
        # In a wide table, a long row is a fault to report and no reason to try another separator.
        found = self.header_row is not None
        return self.has_numbers, found, self.is_wide, self.is_wide or self.fits

    def names(self, what: str) -> tuple[str, ...]:
        if self.header_row is None:
            raise InputError(
                f"{what} has no row of column names above its numbers. Set the header_row option "
                "to the row that holds them, counting from 1, or to 0 if there is none"
            )
        if self.doubt:
            raise InputError(f"{what}, row {self.header_row} {self.doubt}")
        if not any(map(str.strip, self.header)):
            where = f" in row {self.header_row}, where header_row puts the names"
            raise InputError(f"{what} is empty{where if self.header_row else ''}")
        names = tuple(name.strip() or f"column {at}" for at, name in enumerate(self.header, 1))
        require_distinct(names, what)
        return names

    def index_column(self) -> tuple[str, ...]:
        """pandas and R save their row labels as a first column with no name."""
        return () if self.header[0].strip() else ("column 1",)

    def notes(self) -> tuple[str, ...]:
        if not self.titles:
            return ()
        skipped = "1 title row" if self.titles == 1 else f"{self.titles} title rows"
        return (f"The header is row {self.header_row}: skipped {skipped} above it.",)


def find_layout(head: Sequence[Sequence[str]], options: ReadOptions) -> Layout:
    header_row = options.header_row
    width = max(map(len, head), default=0)
    stripped = [[cell.strip() for cell in row] for row in head]
    rows = [row + [""] * (width - len(row)) for row in stripped]
    below = [row for row in stripped[header_row or 0 :] if any(row)]
    counted = [row for row in below if any(map(is_number, row))] or below
    body = counted[len(counted) // 2 :]  # the later half is past any title
    columns = list(enumerate(itertools.zip_longest(*body, fillvalue="")))
    used = [at for at, cells in columns if 2 * sum(map(bool, cells)) >= len(body)]
    numeric = [
        at for at, cells in columns if 2 * sum(map(bool, map(is_number, cells))) >= len(body)
    ]
    if header_row is None:
        header_row = _find_header(rows, used, numeric) if below else 0
    header: Sequence[str] = default_names(max(map(extent, below), default=0))
    if header_row:
        header = head[header_row - 1] if header_row <= len(head) else ()
    data = [row for row in stripped[header_row or 0 :] if any(row)]
    doubt = units_doubt(data[0], numeric) if options.units_row and data else ""
    data = data[options.units_row :]
    has_row_names = bool(header_row) and is_a_cell_short(header, data)
    if has_row_names:
        header = ["", *header]
    elif header_row:
        doubt = doubt or may_be_short(header, data)
    if header_row and options.header_row is None and not _are_positions(rows[header_row - 1], data):
        doubt = doubt or may_be_data(header, data, numeric)
    return Layout(
        header_row,
        header,
        has_numbers=bool(numeric),
        is_wide=len(header) > 1 and 2 * sum(len(row) > 1 for row in body) >= len(body),
        fits=all(extent(row) <= len(header) for row in rows[header_row or 0 :]),
        titles=sum(map(any, rows[: max(0, (header_row or 0) - 1)])),
        doubt=doubt,
        has_row_names=has_row_names,
    )


def extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last one that is filled."""
    count = len(cells)
    while count and not cells[count - 1].strip():
        count -= 1
    return count


def _is_word(cell: str) -> bool:
    return cell.lower() not in MISSING_WORDS and not is_number(cell)


def _find_header(rows: list[list[str]], used: list[int], numeric: list[int]) -> int | None:
    """Errs upward: a title taken for the header fails on a named cell, whereas a row of data
    taken for the header would be lost unseen."""
    above: list[int] = []
    for at, row in enumerate(rows):
        cells = [row[column] for column in numeric]
        numbers = sum(map(bool, map(is_number, cells)))
        if any(map(_is_word, cells)) or (any(row) and not numbers):
            above.append(at)
        elif 2 * numbers > len(numeric):
            if not above and _are_positions(row, rows[at + 1 :]):
                return at + 1
            break
    above = [at for at in above if not rows[at][0].startswith("#")] + [
        at for at in reversed(above) if rows[at][0].startswith("#")
    ]
    named = {at: sum(bool(rows[at][column]) for column in used) for at in above}
    # Only a first column, the row index, commonly goes without a name.
    needed = [column for column in used if column or len(used) == 1]
    full = [at for at in above if all(rows[at][column] for column in needed)]
    if not full:
        widest = max(named, key=named.__getitem__, default=None)
        return widest + 1 if widest is not None and 2 * named[widest] > len(used) else None
    # A block of "key, value" lines can be as wide as the table, but a gap then follows it.
    after_gap = [
        at
        for at in full
        if at > full[0]
        and not any(rows[at - 1])
        and len(used) > 1
        and numeric
        and all(_is_word(rows[at][column]) for column in numeric)
    ]
    return (after_gap[-1] if after_gap else full[0]) + 1


def _are_positions(row: list[str], rest: list[list[str]]) -> bool:
    """Whether this is the header 0, 1, 2... that pandas writes for a frame with no names."""
    cells = row[: extent(row)]
    if not cells[0]:
        return cells[1:] == list(map(str, range(len(cells) - 1)))
    whole = any(re.match(INTEGER, cell) for other in rest for cell in other)
    return cells == list(map(str, range(len(cells)))) and len(rest) >= 10 and not whole
