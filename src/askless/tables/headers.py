"""Checks that a header and the rows under it agree. Each doubt ends with its remedy."""

from __future__ import annotations

import re
from collections.abc import Sequence

from askless.tables.spelling import INTEGER, NUMBER_LIKE

Rows = Sequence[Sequence[str]]

is_number = re.compile(NUMBER_LIKE).match

_FEWEST_TO_COMPARE = 5


def is_a_cell_short(header: Sequence[str], rows: Rows) -> bool:
    """Whether each row starts with a name that the header has no cell for, as R writes them."""
    return _is_one_longer(header, rows) and _are_surely_names(rows) and any(r[-1] for r in rows)


def may_be_short(header: Sequence[str], rows: Rows) -> str:
    """Rows with one more cell, the last being empty, have row names or a stray separator."""
    if not _is_one_longer(header, rows) or any(row[-1] for row in rows):
        return ""
    names = [row[0] for row in rows]
    if len(set(names)) < len(names) or any(is_number(n) and not n.isdecimal() for n in names):
        return ""
    return (
        "is a cell shorter than every row, and the rows' last cell is empty. If the rows start "
        "with row names, as from R, add a name to the start of the header; if not, add one to its "
        "end"
    )


def may_be_data(header: Sequence[str], rows: Rows, numeric: Sequence[int]) -> str:
    """A first row of data with a word such as ND in it would pass for the names, and be lost."""
    for at, name in enumerate(map(str.strip, header)):
        cells = [row[at] for row in rows if at < len(row) and row[at]]
        if at in numeric:
            is_like = bool(is_number(name)) and _is_among(name, cells)
        else:
            is_like = bool(numeric) and cells.count(name) > 1
        if is_like:
            return (
                f"may be data and not the column names, since {name!r} is like the cells below it. "
                "Set the header_row option to that row if it holds the names, or to 0 if none does"
            )
    return ""


def units_doubt(row: Sequence[str], numeric: Sequence[int]) -> str:
    if numeric and all(at < len(row) and is_number(row[at]) for at in numeric):
        return "has numbers right under it, and no units: leave out the units_row option"
    return ""


def _is_one_longer(header: Sequence[str], rows: Rows) -> bool:
    return bool(rows) and all(len(row) == len(header) + 1 for row in rows)


def _are_surely_names(rows: Rows) -> bool:
    names = [row[0] for row in rows]
    counted = len(names) > 2 and names == [str(number + 1) for number in range(len(names))]
    return counted or (len(set(names)) == len(names) > 1 and not any(map(is_number, names)))


def _is_among(name: str, cells: Sequence[str]) -> bool:
    """Errs toward yes. A name such as 2024 above fractions, or 400 above ones, is a name."""
    try:
        numbers = [float(cell.replace(",", ".")) for cell in cells if is_number(cell)]
    except ValueError:
        return True
    if not re.match(INTEGER, name) or len(numbers) < _FEWEST_TO_COMPARE:
        return True
    return abs(int(name)) <= 10 * max(map(abs, numbers))
